apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: ledge
spec:
  fleetName: ledge
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 400  # free places to keep
      minCapacity: 800
      maxCapacity: 120000
