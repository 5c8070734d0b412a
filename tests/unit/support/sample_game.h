// A script for the playground that uses every handler and most of `room`.
#pragma once

// It has no quotes or line breaks, so it can stand in JSON as it is. Its inputs are `kick` {x},
// `later`, `fail`, which does much and then fails, and `hog`, which runs out of memory at once.
#define SAMPLE_GAME                                                                                \
    "local game = {inputs = {}} "                                                                  \
    "local function count(room, key) room.data[key] = (room.data[key] or 0) + 1 end "              \
    "function game.init(room) room.data.log = {{1.5}, {}} print([[ready]]) end "                   \
    "function game.inputs.kick(room, player, args) "                                               \
    " room.call([[sprite.push]], {id = 6, impulse = {args.x, room.random() ^ 1.5}}) "              \
    " room.call([[room.emit]], {name = [[kick]] .. player, data = args}) count(room, player) end " \
    "function game.inputs.later(room, player) "                                                    \
    " room.call([[timer.set]], {name = [[s]], delay = room.random(4)}) "                           \
    " room.call([[input.send]], {player = player, name = [[kick]], args = {x = 1}, "               \
    "  at = room.tick + 2}) room.call([[player.join]], {player = 9}) end "                         \
    "function game.inputs.fail(room, player) game.inputs.later(room, player) "                     \
    " room.call([[timer.remove]], {name = [[kick]]}) room.call([[sprite.remove]], {ids = {7}}) "   \
    " count(room, room.new_id()) error([[as asked]]) end "                                         \
    "function game.inputs.hog(room) count(room, [[hog]]) string.rep([[x]], 1e9) end "              \
    "function game.join(room, player) count(room, [[joins]]) assert(player ~= 2) end "             \
    "function game.leave(room, player) room.data[player] = nil end "                               \
    "function game.contact(room, contact) count(room, contact.phase) "                             \
    " room.data.depth = contact.depth end "                                                        \
    "function game.crushed(room) count(room, [[crushed]]) end "                                    \
    "function game.broken(room, joint) room.data.joint = joint end "                               \
    "function game.timer(room, name) count(room, name) "                                           \
    " if name == [[s]] then room.call([[timer.set]], {name = name, delay = 9}) end end "           \
    "function game.tick(room) local ball = room.sprite(6) if ball and room.tick % 4 == 0 then "    \
    " room.data.hits = #room.call([[query.ray]], {from = ball.pos, to = {0, -9}, all = "           \
    "true}).hits "                                                                                 \
    " end end return game"
