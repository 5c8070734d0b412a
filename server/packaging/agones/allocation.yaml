# Finds a place for one room: on a server that is in use if one has space, or else on a fresh one.
# A server in use must be of the current version, or old ones would never empty.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels: {agones.dev/fleet: ledge, version: "1"}
      gameServerState: Allocated
      counters:
        rooms: {minAvailable: 1}
    - matchLabels: {agones.dev/fleet: ledge, version: "1"}
      gameServerState: Ready
      counters:
        rooms: {minAvailable: 1}
    # Early in an update, no server of the new version is ready yet.
    - matchLabels: {agones.dev/fleet: ledge}
      gameServerState: Ready
      counters:
        rooms: {minAvailable: 1}
  counters:
    rooms: {action: Increment, amount: 1}
