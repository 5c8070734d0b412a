-- The rules of the arena, in pixels with y down. The server runs them, and so does every browser,
-- a few ticks ahead. A player's number is also the id of its sprite.
local MAX_PLAYERS, FULL_HEALTH = 16, 4
local RUN_SPEED, JUMP_SPEED, SPRING_SPEED = 240, 570, 830
local GRIP, AIR_GRIP = 45, 22 -- the most that a tick changes a player's speed
local BULLET_SPEED, KNOCKBACK = 900, 200
local RELOAD_TICKS, BULLET_TICKS, RESPAWN_TICKS, REGROW_TICKS = 12, 70, 90, 120
-- A bullet's id follows from its owner. One from room.new_id() would change whenever a rollback put
-- another player's shot before it.
local FIRST_BULLET, BULLETS_EACH = 1 << 30, 8
local SOLID, OPEN_TO_BULLETS, BULLET = 1, 2, 4 -- layers

---@type ledge.Game
local game = { inputs = {} }

local function set(room, sprite)
  room.call("sprite.set", { sprites = { sprite } })
end

local function emit(room, name, data)
  room.call("room.emit", { name = name, data = data })
end

local function clamp(value, limit)
  return math.max(-limit, math.min(limit, value))
end

-- The level arrives as static sprites, each of which knows its layer in the editor.
function game.init(room)
  local data = room.data
  data.players, data.springs, data.holes = {}, {}, {}
  for _, sprite in ipairs(room.call("sprite.get", {}).sprites) do
    local id, layer = sprite.id, sprite.data.layer
    if layer == "Crates" then
      set(room, { id = id, type = "dynamic", density = 0.5 })
    elseif layer == "Planks" or layer == "Springs" then
      set(room, { id = id, layer = OPEN_TO_BULLETS })
      data.springs[id] = layer == "Springs" or nil
    elseif layer == "Bricks" then
      data.bricks = { id = id, pos = sprite.pos, size = sprite.shape.size }
    end
  end
  room.call("timer.set", { name = "regrow", every = REGROW_TICKS })
end

local function spawn(room, player)
  local status, spawns = room.data.players[player], room.data.spawns
  status.health, status.back_at = FULL_HEALTH, nil
  set(room, {
    id = player, group = player, pos = spawns[(player + status.deaths) % #spawns + 1],
    shape = { box = { 20, 28 } }, walker = { up = { 0, -1 }, gravity = true, max_fall = 900 },
  })
end

function game.join(room, player)
  assert(#room.call("room.get", {}).players <= MAX_PLAYERS, "the arena is full")
  room.data.players[player] =
    { name = "player", score = 0, deaths = 0, run = 0, aim = 0, shots = 0, loaded_at = 0 }
  spawn(room, player)
end

function game.leave(room, player)
  room.data.players[player] = nil
  room.call("sprite.remove", { ids = { player } })
end

local function status_of(room, player)
  return assert(room.data.players[player], "join first")
end

function game.inputs.name(room, player, name)
  assert(type(name) == "string" and #name <= 64, "a name is text of up to 64 bytes")
  status_of(room, player).name = name
end

-- It lasts until the next one, so a browser's guess that nothing has changed is usually right.
function game.inputs.run(room, player, direction)
  local status = status_of(room, player)
  status.run = clamp(direction, 1)
  if direction ~= 0 then status.aim = direction > 0 and 0 or math.pi end
end

-- A player may jump once more in the air.
function game.inputs.jump(room, player)
  local status, body = status_of(room, player), room.sprite(player)
  if not body or (status.has_flipped and not body.ground) then return end
  status.has_flipped = not body.ground or nil
  set(room, { id = player, vel = { room.keep, -JUMP_SPEED } })
end

function game.inputs.drop(room, player)
  if room.sprite(player) then set(room, { id = player, drop = true }) end
end

-- It is held: sent in every tick while the trigger is down.
function game.inputs.fire(room, player, angle)
  local status = status_of(room, player)
  local x, y = math.cos(angle), math.sin(angle)
  status.aim = angle
  local body = room.tick >= status.loaded_at and room.sprite(player)
  if not body then return end
  status.loaded_at, status.shots = room.tick + RELOAD_TICKS, status.shots + 1
  set(room, {
    id = FIRST_BULLET + player * BULLETS_EACH + status.shots % BULLETS_EACH,
    type = "dynamic", shape = { circle = 3 }, density = 3, gravity_scale = 0,
    pos = body.pos, vel = { x * BULLET_SPEED, y * BULLET_SPEED },
    group = player, layer = BULLET, mask = SOLID, fragile = true, ttl = BULLET_TICKS,
  })
end

local function wound(room, player, shooter, direction)
  local status = room.data.players[player]
  if status.back_at then return end
  status.health = status.health - 1
  emit(room, "hit", player)
  if status.health > 0 then
    return set(room, { id = player, vel = { direction * KNOCKBACK, room.keep } })
  end
  room.call("sprite.remove", { ids = { player } })
  status.deaths, status.back_at = status.deaths + 1, room.tick + RESPAWN_TICKS
  local killer = room.data.players[shooter]
  if not killer then return end
  killer.score = killer.score + 1
  emit(room, "kill", { by = shooter, victim = player })
end

local function set_brick(room, cell, tile)
  room.call("tiles.set", { id = room.data.bricks.id, cells = { { cell[1], cell[2], tile } } })
end

-- `a` has the lower id, and ids go up from the level, through the players, to the bullets.
function game.contact(room, contact)
  if contact.phase ~= "begin" then return end
  local a, b, data = contact.a, contact.b, room.data
  if b < FIRST_BULLET then
    if data.springs[a] and data.players[b] and room.sprite(b) then
      set(room, { id = b, vel = { room.keep, -SPRING_SPEED } })
      data.players[b].has_flipped = nil
    end
  elseif data.players[a] then
    wound(room, a, (b - FIRST_BULLET) // BULLETS_EACH, contact.normal[1])
  elseif a == data.bricks.id then
    set_brick(room, contact.cell, ".")
    table.insert(data.holes, contact.cell)
    emit(room, "brick", contact.cell)
  end
end

-- The oldest hole is filled, unless something is in it.
function game.timer(room)
  local bricks, cell = room.data.bricks, table.remove(room.data.holes, 1)
  if not cell then return end
  local width, height = bricks.size[1], bricks.size[2]
  local found = room.call("query.overlap", {
    shape = { rect = { cell[1] * width + 1, cell[2] * height + 1, width - 2, height - 2 } },
    pos = bricks.pos, ignore = { bricks.id },
  })
  if #found.hits > 0 then return table.insert(room.data.holes, cell) end
  set_brick(room, cell, "#")
end

local function steer(room, player, status)
  local body = room.sprite(player)
  if body.ground then status.has_flipped = nil end
  local change = clamp(status.run * RUN_SPEED - body.vel[1], body.ground and GRIP or AIR_GRIP)
  if change ~= 0 then set(room, { id = player, vel = { body.vel[1] + change, room.keep } }) end
end

function game.tick(room)
  for player, status in pairs(room.data.players) do
    if not status.back_at then
      steer(room, player, status)
    elseif room.tick >= status.back_at then
      spawn(room, player)
    end
  end
end

return game
