-- Each input tries one part of the library on what it is given, and leaves the results in room.data,
-- where the hash sees them. A call that the library refuses leaves the data as it was.
local game = { inputs = {} }

-- What a message cannot carry goes by name.
local NAMED = {
  ["@nan"] = 0 / 0,
  ["@inf"] = math.huge,
  ["@-inf"] = -math.huge,
  ["@-0"] = -0.0,
  ["@1.0"] = 1.0,
  ["@-3.0"] = -3.0,
  ["@max"] = math.maxinteger,
  ["@min"] = math.mininteger,
  ["@pi"] = math.pi,
  ["@function"] = print,
}

-- A number's text shows what the hash would not: the sign of zero, and integer or float.
local function shown(value)
  if type(value) == "number" then
    return { tostring(value), value - value == 0 and value }
  elseif type(value) == "table" then
    local items = {}
    for key, item in pairs(value) do
      items[#items + 1] = { tostring(key), shown(item) }
    end
    return items
  end
  return type(value) == "string" and value or tostring(value)
end

local function sieved(keys)
  local set = {}
  for _, key in ipairs(keys) do
    set[NAMED[key] or key] = true
  end
  return set
end

local function nest(depth)
  local value = 1
  for _ = 1, depth do
    value = { value }
  end
  return value
end

local function sort_within(depth)
  table.sort({ 1, 2 }, function()
    return depth > 1 and sort_within(depth - 1)
  end)
end

local own = {
  power = function(a, b)
    return a ^ b, a ^ 2, -a ^ -b, 2 ^ a ^ 0.5, 10 ^ 15, 3 ^ 0.3
  end,
  arithmetic = function(a, b)
    return a + b, a - b, a * b, a / b, a < b, a == b, a // b, a % b
  end,
  bits = function(a, b)
    return a & b, a | b, a ~ b, ~a, a << b, a >> b
  end,
  join = function(a, b)
    return a .. b .. 1 .. 2.0 .. "#^..", --[[ # ^ .. ]] [==[a ^ b]==] .. 0x1p4 .. 1e+2
  end,
  -- The operators are rewritten before Lua sees them, so their spelling matters.
  spellings = function(a, ...)
    return a ^ 2 -- a comment
      ^ 1, a^2.5, a^20, a^2^.5, '"#\'^' .. "\\" .. #{ ... }, (#"^^") ^ 2
  end,
  length = function(value)
    return #value, -#value + 1
  end,
  border = function(keys)
    return #sieved(keys)
  end,
  order = function(keys)
    local set, walked = sieved(keys), {}
    for key in next, set do
      walked[#walked + 1] = key
    end
    return set, walked
  end,
  thin_out = function(set)
    local walked = {}
    for key in pairs(set) do
      walked[#walked + 1] = key
      set[next(set, key) or key] = nil
    end
    return walked
  end,
  -- The comparisons are noted too, since an order may have effects, or contradict itself.
  sort_by = function(items, modulus)
    local compared = {}
    table.sort(items, function(a, b)
      compared[#compared + 1] = a .. "<" .. b
      return modulus < 0 or a % modulus < b % modulus
    end)
    return table.concat(compared, " ")
  end,
  sort_within = sort_within,
}

local function find(room, name)
  local path = name:split(".")
  return path[2] and (path[1] == "room" and room or _G[path[1]])[path[2]] or own[name] or _G[name]
end

-- The arguments are shown too, because some functions change them.
function game.inputs.apply(room, _, args)
  local values = {}
  for index, value in ipairs(args.values) do
    if value ~= room.keep then
      values[index] = NAMED[value] or value
    end
  end
  local results = table.pack(find(room, args.name)(table.unpack(values, 1, #args.values)))
  if room.data.tick ~= room.tick then
    room.data = { tick = room.tick, results = {} }
  end
  table.insert(room.data.results, shown({ results, values }))
end

function game.inputs.store(room, _, args)
  room.data.value = NAMED[args] or args
end

function game.inputs.store_nested(room, _, depth)
  room.data.value = nest(depth)
end

function game.inputs.store_long(room, _, size)
  room.data.value = ("x"):rep(size)
end

function game.inputs.send_nested(room, _, depth)
  room.call("timer.set", { name = "deep", delay = 1, calls = { { "room.set", { data = nest(depth) } } } })
end

function game.inputs.measure_long(room, _, size)
  room.data.value = #("x"):rep(size)
end

function game.inputs.print_long(_, _, size)
  print(("é"):rep(size), "\0\255", 1.5, nil, {})
end

function game.inputs.fail_within(_, _, args)
  local function descend(depth)
    if depth == 0 then
      error(("x"):rep(args.size))
    end
    descend(depth - 1)
  end
  descend(args.depth)
end

local loaded = 0

function game.inputs.forget(room)
  loaded = loaded + 1
  NAMED.count = (NAMED.count or 0) + 1
  room.data.value = { loaded, NAMED.count }
end

-- Lists every name that a script can see.
function game.inputs.list_names(room)
  local names = {}
  for _, holder in ipairs({ _G, math, string, table, room }) do
    for name in pairs(holder) do
      names[#names + 1] = name
    end
  end
  room.data.value = names
end

return game
