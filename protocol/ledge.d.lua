---@meta
-- All that a room's script can use, for the Lua language server. scripts.md is the reference.
-- luacheck: ignore (these are declarations, which redefine the library and use no argument)

---The table that a script returns.
---@class ledge.Game
---@field init? fun(room: ledge.Room) Runs when a room that had no script gets one.
---@field inputs? table<string, fun(room: ledge.Room, player: integer, args: any)> By the name in input.send.
---@field join? fun(room: ledge.Room, player: integer)
---@field leave? fun(room: ledge.Room, player: integer)
---@field contact? fun(room: ledge.Room, contact: ledge.Contact) For each begin and end of the tick before.
---@field crushed? fun(room: ledge.Room, id: integer) For each walker that is newly crushed.
---@field broken? fun(room: ledge.Room, joint: {id: integer, a: integer, b: integer})
---@field timer? fun(room: ledge.Room, name: string)
---@field tick? fun(room: ledge.Room) Runs last, before the tick's motion.

---@class ledge.Room
---@field call fun(method: ledge.Method, args?: table): table A refusal fails the handler.
---@field sprite fun(id: integer): table? The sprite as sprite.get gives it, or nil.
---@field tick integer The last finished tick.
---@field data table Saved when the handler returns.
---@field random fun(m?: integer, n?: integer): number As Lua's math.random, from the room's seed.
---@field new_id fun(): integer An id that no sprite or joint has.
---@field keep any The nil of an array, as in vel = {120, room.keep}.

---An end has only the first four fields.
---@class ledge.Contact
---@field tick integer
---@field a integer The smaller id.
---@field b integer
---@field phase "begin"|"end"
---@field mtv? number[] The shortest move that frees a.
---@field normal? number[]
---@field depth? number
---@field points? number[][]
---@field approx? boolean
---@field toi? number The fraction of the tick at first touch.
---@field cell? integer[] The column and row of a tile map.
---@field impulse? number

---@alias ledge.Method
---| "collide"
---| "input.send"
---| "joint.get"
---| "joint.remove"
---| "joint.set"
---| "player.join"
---| "player.leave"
---| "query.overlap"
---| "query.point"
---| "query.ray"
---| "query.rays"
---| "query.sweep"
---| "room.emit"
---| "room.get"
---| "room.set"
---| "sprite.get"
---| "sprite.move"
---| "sprite.push"
---| "sprite.remove"
---| "sprite.set"
---| "sprite.walk"
---| "tiles.set"
---| "timer.remove"
---| "timer.set"

_G = {}

---@generic T
---@param value? T
---@param message? any
---@return T
function assert(value, message) end

---@param message any
---@param level? integer
function error(message, level) end

---@generic V
---@param list V[]
---@return fun(list: V[], i: integer): integer, V
---@return V[]
---@return integer
function ipairs(list) end

---Looks at every key, so loop with pairs.
---@param map table
---@param key? any
---@return any key
---@return any value
function next(map, key) end

---Goes in key order.
---@generic K, V
---@param map table<K, V>
---@return fun(map: table<K, V>, key?: K): K, V
---@return table<K, V>
function pairs(map) end

---Sends a line to the views of the topic print.
---@param ... any
function print(...) end

---@param index integer|"#"
---@param ... any
---@return any ...
function select(index, ...) end

---@param value any
---@param base? integer
---@return number?
function tonumber(value, base) end

---Gives no addresses.
---@param value any
---@return string
function tostring(value) end

---@param value any
---@return string
function type(value) end

---@class mathlib
math = {}
math.huge = 1 / 0
math.maxinteger = 0x7fffffffffffffff
math.mininteger = 0x8000000000000000
math.pi = 3.141592653589793

---@param x number
---@return number
function math.abs(x) end

---@param x number
---@return number
function math.acos(x) end

---@param x number
---@return number
function math.asin(x) end

---@param y number
---@param x? number
---@return number
function math.atan(y, x) end

---@param x number
---@return integer
function math.ceil(x) end

---@param x number
---@return number
function math.cos(x) end

---@param x number
---@return number
function math.deg(x) end

---@param x number
---@return number
function math.exp(x) end

---@param x number
---@return integer
function math.floor(x) end

---@param x number
---@param y number
---@return number
function math.fmod(x, y) end

---@param x number
---@param base? number
---@return number
function math.log(x, base) end

---@param x number
---@param ... number
---@return number
function math.max(x, ...) end

---@param x number
---@param ... number
---@return number
function math.min(x, ...) end

---@param x number
---@return number whole
---@return number fraction
function math.modf(x) end

---@param x number
---@return number
function math.rad(x) end

---@param x number
---@return number
function math.sin(x) end

---@param x number
---@return number
function math.sqrt(x) end

---@param x number
---@return number
function math.tan(x) end

---@param x any
---@return integer?
function math.tointeger(x) end

---@param x any
---@return "integer"|"float"|nil
function math.type(x) end

---@param m integer
---@param n integer
---@return boolean
function math.ult(m, n) end

---@class stringlib
string = {}

---@param s string
---@param i? integer
---@param j? integer
---@return integer ...
function string.byte(s, i, j) end

---@param ... integer
---@return string
function string.char(...) end

---Takes plain text: there are no patterns.
---@param s string
---@param text string
---@param start? integer
---@return integer? first
---@return integer? last
function string.find(s, text, start) end

---Lacks %a, %p and %q.
---@param format string
---@param ... any
---@return string
function string.format(format, ...) end

---@param s string
---@return integer
function string.len(s) end

---@param s string
---@return string
function string.lower(s) end

---@param s string
---@param count integer
---@param separator? string
---@return string
function string.rep(s, count, separator) end

---@param s string
---@return string
function string.reverse(s) end

---@param s string
---@param separator string
---@return string[]
function string.split(s, separator) end

---@param s string
---@param i integer
---@param j? integer
---@return string
function string.sub(s, i, j) end

---@param s string
---@return string
function string.upper(s) end

---@class tablelib
table = {}

---@param list table
---@param separator? string
---@param i? integer
---@param j? integer
---@return string
function table.concat(list, separator, i, j) end

---@overload fun(list: table, value: any)
---@param list table
---@param position integer
---@param value any
function table.insert(list, position, value) end

---@param from table
---@param first integer
---@param last integer
---@param place integer
---@param to? table
---@return table
function table.move(from, first, last, place, to) end

---@param ... any
---@return table
function table.pack(...) end

---@param list table
---@param position? integer
---@return any
function table.remove(list, position) end

---Is stable.
---@param list table
---@param is_before? fun(a: any, b: any): boolean
function table.sort(list, is_before) end

---@param list table
---@param i? integer
---@param j? integer
---@return any ...
function table.unpack(list, i, j) end
