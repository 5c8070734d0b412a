-- One hole of mini-golf, seen from above, in metres. The player's only move is `putt`.
local BALL, FENCE, WALL, POND, HOLE = 1, 2, 3, 4, 5
local HARDEST_PUTT = 6 -- the ball's speed, in metres a second

---@type ledge.Game
local game = { inputs = {} }

function game.init(room)
  room.call("sprite.set", { sprites = {
    { id = BALL, type = "dynamic", shape = { circle = 0.1 }, damping = 1, restitution = 0.6 },
    { id = FENCE, type = "static",
      shape = { chain = { { -1, -2 }, { 7, -2 }, { 7, 3 }, { -1, 3 } }, loop = true } },
    { id = WALL, type = "static", shape = { box = { 0.2, 3 } }, pos = { 3, -0.5 } },
    { id = POND, type = "static", shape = { circle = 0.6 }, pos = { 2, -1 }, sensor = true },
    { id = HOLE, type = "static", shape = { circle = 0.2 }, pos = { 6, 0 }, sensor = true },
  } })
  room.data = { strokes = 0, holed = false }
end

function game.inputs.putt(room, _, args)
  local ball = assert(room.sprite(BALL), "the round is over")
  assert(ball.asleep, "the ball is still rolling")
  assert(args.x ^ 2 + args.y ^ 2 <= HARDEST_PUTT ^ 2, "too hard")
  room.call("sprite.set", { sprites = { { id = BALL, vel = { args.x, args.y } } } })
  room.data.lie = ball.pos
  room.data.strokes = room.data.strokes + 1
end

function game.contact(room, contact)
  if contact.phase ~= "begin" then return end
  if contact.b == HOLE then
    room.call("sprite.remove", { ids = { BALL } })
    room.data.holed = true
    room.call("room.emit", { name = "holed", data = room.data.strokes })
  elseif contact.b == POND then
    room.call("sprite.set", { sprites = { { id = BALL, pos = room.data.lie, vel = { 0, 0 } } } })
    room.data.strokes = room.data.strokes + 1
    room.call("room.emit", { name = "splash" })
  end
end

return game
