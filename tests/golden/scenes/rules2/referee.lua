-- Makes whatever calls its players ask for, and notes each result and event in room.data, where the
-- hash sees it. Any handler may then fail, so that its work is undone.
local game = { inputs = {} }

local function note(room, kind, value)
  local notes = room.data.notes or {}
  notes[#notes + 1] = { kind, room.tick, value }
  room.data.notes = table.move(notes, math.max(1, #notes - 5), #notes, 1, {})
  room.data.count = (room.data.count or 0) + 1
end

local function noting(kind)
  return function(room, value)
    note(room, kind, value or false)
    if room.random(8) == 1 then
      room.call("room.emit", { name = kind, data = room.new_id() })
      print(kind, room.tick)
      assert(room.random(3) > 1, "undone")
    end
  end
end

for _, kind in ipairs({ "init", "join", "leave", "contact", "crushed", "broken", "timer" }) do
  game[kind] = noting(kind)
end

function game.inputs.relay(room, player, args)
  for _, call in ipairs(args.calls) do
    note(room, player, room.call(call[1], call[2]))
  end
  assert(not args.fails, "undone")
end

function game.inputs.look(room, _, id)
  note(room, "sprite", room.sprite(id) or false)
end

function game.tick(room)
  if room.tick % 16 == 3 then
    noting("tick")(room, room.call("room.get").players)
  end
end

return game
