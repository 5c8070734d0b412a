local COIN, SPEED = 100, 5

---@type ledge.Game
local game = { inputs = {} }

local function place_coin(room, x)
  room.call("sprite.set", { sprites = {
    { id = COIN, shape = { circle = 0.5 }, pos = { x, 0 }, sensor = true } } })
end

function game.init(room)
  room.data.scores = {}
  place_coin(room, 3)
end

function game.join(room, player)
  room.call("sprite.set", { sprites = { { id = player, shape = { box = { 1, 1 } }, group = 1 } } })
end

function game.leave(room, player)
  room.call("sprite.remove", { ids = { player } })
end

function game.inputs.run(room, player, args)
  assert(room.sprite(player), "join first")
  assert(args.x >= -1 and args.x <= 1, "too fast")
  room.call("sprite.set", { sprites = { { id = player, vel = { args.x * SPEED, 0 } } } })
end

function game.contact(room, contact)
  if contact.phase ~= "begin" then return end
  local name = "player " .. contact.a
  room.data.scores[name] = (room.data.scores[name] or 0) + 1
  room.call("room.emit", { name = "coin", data = contact.a })
  print(name, "took the coin at tick", contact.tick)
  place_coin(room, -room.random(3, 9))
end

return game
