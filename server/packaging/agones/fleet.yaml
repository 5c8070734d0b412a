apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: ledge
spec:
  replicas: 2
  allocationOverflow:  # marks the allocated servers that an update or a scaling down wants gone
    labels: {version: retired}
  template:
    metadata:
      labels: {version: "1"}  # change it with each update, here and in allocation.yaml
    spec:
      ports:
        - {name: rpc, containerPort: 7531, protocol: TCP}
      health: {initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 3}
      counters:
        rooms: {count: 0, capacity: 400}  # the autoscaler plans with this: match LEDGE_MAX_ROOMS
      template:
        spec:
          containers:
            - name: ledge
              image: ledge  # wherever you have pushed the image that the Dockerfile builds
              env:
                - {name: LEDGE_MAX_ROOMS, value: "400"}
                - {name: LEDGE_THREADS, value: "2"}
                - {name: LEDGE_KEEP_SIZE, value: 4G}  # or recordings fill the node's disk
                - name: LEDGE_SECRET
                  valueFrom:
                    secretKeyRef: {name: ledge, key: secret}
              resources:
                requests: {cpu: "2", memory: 2Gi}
                limits: {memory: 2Gi}
