# Finds a place for one room: on a server that is in use if one has space, or else on a fresh one.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels: {agones.dev/fleet: ledge}
      gameServerState: Allocated
      counters:
        rooms: {minAvailable: 1}
    - matchLabels: {agones.dev/fleet: ledge}
      gameServerState: Ready
      counters:
        rooms: {minAvailable: 1}
  counters:
    rooms: {action: Increment, amount: 1}
