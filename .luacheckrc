-- Scripts have only the library that protocol/scripts.md lists.
local function fields(names)
  local list = {}
  for name in names:gmatch("%S+") do
    list[#list + 1] = name
  end
  return { fields = list }
end

std = {
  read_globals = {
    "assert", "error", "ipairs", "next", "pairs", "print", "select", "tonumber", "tostring", "type", "_G",
    math = fields([[abs acos asin atan ceil cos deg exp floor fmod huge log max maxinteger min mininteger
      modf pi rad sin sqrt tan tointeger type ult]]),
    string = fields("byte char find format len lower rep reverse split sub upper"),
    table = fields("concat insert move pack remove sort unpack"),
  },
}
