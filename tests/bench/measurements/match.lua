-- The rules of the benchmark's match: each player steers a body, and the tick keeps the score.
local game = { inputs = {} }

local PLAYERS = 8
local FIRST_BODY = 10

function game.inputs.steer(room, player, args)
  assert(player >= 1 and player <= PLAYERS, "no such player")
  assert(args.x ^ 2 + args.y ^ 2 <= 1, "too hard")
  room.call("sprite.push", { id = FIRST_BODY + player, force = { args.x, args.y } })
end

function game.tick(room)
  local player = room.tick % PLAYERS + 1
  local scores = room.data.scores or {}
  scores[player] = (scores[player] or 0) + room.sprite(FIRST_BODY + player).pos[2]
  room.data.scores = scores
end

return game
