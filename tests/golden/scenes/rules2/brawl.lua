-- A brawl that uses every handler, and whose state depends on all that could differ between
-- machines and builds of Lua: powers, angles, the order of keys, sorting, lengths and number formats.
local game = { inputs = {} }

local function put(room, sprite)
  room.call("sprite.set", { sprites = { sprite } })
end

local function count(room, key, amount)
  room.data.counts[key] = (room.data.counts[key] or 0) + (amount or 1)
end

function game.init(room)
  room.data.counts, room.data.scores = {}, {}
  put(room, { id = 100, type = "static", pos = { -12, -1 }, shape = { tiles = { ("#"):rep(24) }, size = { 1, 1 } } })
  put(room, { id = 101, pos = { 9, 3 }, vel = { 0, -1 }, shape = { box = { 4, 1 } } })
  put(room, { id = 102, pos = { 9, 0.5 }, shape = { box = { 1, 1 } }, walker = { up = { 0, 1 } } })
  room.call("timer.set", { name = "crate", hz = 7 })
end

function game.join(room, player)
  room.data.scores["p" .. player] = 0
  put(room, {
    id = player,
    pos = { 3 * player - 8, 1 },
    shape = { box = { 0.8, 1.6 } },
    walker = { up = { 0, 1 }, gravity = true },
  })
end

function game.leave(room, player)
  room.data.scores["p" .. player] = nil
  room.call("sprite.remove", { ids = { player } })
end

function game.inputs.run(room, player, args)
  assert(args.speed ^ 2 <= 25, "too fast")
  put(room, { id = player, vel = { args.speed, room.keep } })
end

function game.inputs.shoot(room, player, args)
  local pos = room.sprite(player).pos
  local angle = math.atan(args.y - pos[2], args.x - pos[1]) + math.asin(room.random() / 9)
  local speed = 40 * 1.1 ^ math.log(1 + room.random(50), 3)
  put(room, {
    id = room.new_id(),
    pos = { pos[1] + math.cos(angle), pos[2] + math.sin(angle) },
    vel = { speed * math.cos(angle), speed * math.sin(angle) },
    shape = { circle = 0.1 },
    fragile = true,
    ttl = 30,
    data = { owner = "p" .. player },
  })
end

function game.inputs.hang()
  repeat
  until false
end

function game.timer(room)
  local id = room.new_id()
  local size = math.exp(-room.random())
  put(room, { id = id, type = "dynamic", pos = { room.random(-9, 6), 6 }, shape = { box = { size, size } }, ttl = 150 })
  local joint = { id = id, kind = "distance", a = 100, b = id, ["break"] = { force = 2 } }
  room.call("joint.set", { joints = { joint } })
end

function game.contact(room, contact)
  count(room, contact.phase, 1 + (contact.toi or 0) + (contact.impulse or 0) ^ 0.3)
  local scores = room.data.scores
  if contact.phase == "begin" and scores["p" .. contact.a] then
    scores["p" .. contact.a] = scores["p" .. contact.a] + contact.b % 3
    room.call("room.emit", { name = "hit", data = contact })
  end
end

function game.crushed(room, id)
  count(room, "crushed")
  room.call("sprite.remove", { ids = { id == 102 and id or 101 } })
end

function game.broken(room, joint)
  count(room, joint.b % 4)
end

function game.tick(room)
  local ranking, holes, words = {}, {}, {}
  for name in pairs(room.data.scores) do
    ranking[#ranking + 1] = name
  end
  table.sort(ranking, function(a, b)
    return room.data.scores[a] // 4 > room.data.scores[b] // 4
  end)
  for key, value in pairs(room.data.counts) do
    holes[room.random(9)] = true
    words[#words + 1] = ("%s=%.3e/%s"):format(key, value, math.tan(value))
  end
  local below = room.call("query.ray", { from = { room.random(-9, 9), 9 }, to = { 0, -2 }, all = true })
  room.data.summary = table.concat(ranking, " ") .. #holes .. #below.hits .. 0 / 0 .. table.concat(words)
  assert(room.tick % 50 ~= 7, "this tick's work is undone")
end

return game
