#include "script/library/library.h"

#include "geometry/trig.h"
#include "script/library/elementary.h"

enum {
    QUICK_WORK = 4,
    SERIES_WORK = 30,
};

static int give_real(lua_State *lua, size_t work, double number) {
    sandbox_charge(lua, work);
    lua_pushnumber(lua, number);
    return 1;
}

// As an integer, if it fits one.
static int give_whole(lua_State *lua, double whole) {
    lua_Integer integer;
    if (!lua_numbertointeger(whole, &integer))
        return give_real(lua, QUICK_WORK, whole);
    sandbox_charge(lua, QUICK_WORK);
    lua_pushinteger(lua, integer);
    return 1;
}

static int give_argument(lua_State *lua, int index) {
    sandbox_charge(lua, QUICK_WORK);
    lua_pushvalue(lua, index);
    return 1;
}

static double real_at(lua_State *lua, int index) {
    luaL_checktype(lua, index, LUA_TNUMBER);
    return lua_tonumber(lua, index);
}

static int math_abs(lua_State *lua) {
    if (!lua_isinteger(lua, 1))
        return give_real(lua, QUICK_WORK, fabs(real_at(lua, 1)));
    lua_settop(lua, 1);
    if (lua_tointeger(lua, 1) < 0)
        lua_arith(lua, LUA_OPUNM);
    return give_argument(lua, 1);
}

static int math_ceil(lua_State *lua) {
    return lua_isinteger(lua, 1) ? give_argument(lua, 1) : give_whole(lua, ceil(real_at(lua, 1)));
}

static int math_floor(lua_State *lua) {
    return lua_isinteger(lua, 1) ? give_argument(lua, 1) : give_whole(lua, floor(real_at(lua, 1)));
}

static int math_fmod(lua_State *lua) {
    if (!lua_isinteger(lua, 1) || !lua_isinteger(lua, 2))
        return give_real(lua, SERIES_WORK, fmod(real_at(lua, 1), real_at(lua, 2)));
    lua_Integer divisor = lua_tointeger(lua, 2);
    luaL_argcheck(lua, divisor != 0, 2, "zero");
    // The least integer divided by -1 would overflow.
    lua_pushinteger(lua, divisor == -1 ? 0 : lua_tointeger(lua, 1) % divisor);
    return 1;
}

static int math_modf(lua_State *lua) {
    if (lua_isinteger(lua, 1))
        return give_argument(lua, 1) + give_real(lua, 0, 0);
    double number = real_at(lua, 1);
    double whole = number < 0 ? ceil(number) : floor(number);
    give_real(lua, QUICK_WORK, whole);
    return 1 + give_real(lua, 0, number == whole ? 0 : number - whole);
}

static int give_extreme(lua_State *lua, bool is_greatest) {
    int best = 1;
    luaL_checktype(lua, 1, LUA_TNUMBER);
    for (int i = 2; i <= lua_gettop(lua); i++) {
        luaL_checktype(lua, i, LUA_TNUMBER);
        sandbox_charge(lua, 2);
        if (lua_compare(lua, is_greatest ? best : i, is_greatest ? i : best, LUA_OPLT))
            best = i;
    }
    return give_argument(lua, best);
}

static int math_max(lua_State *lua) {
    return give_extreme(lua, true);
}

static int math_min(lua_State *lua) {
    return give_extreme(lua, false);
}

static int math_tointeger(lua_State *lua) {
    luaL_checkany(lua, 1);
    int fits = false;
    lua_Integer integer = lua_type(lua, 1) == LUA_TNUMBER ? lua_tointegerx(lua, 1, &fits) : 0;
    if (fits)
        lua_pushinteger(lua, integer);
    else
        lua_pushnil(lua);
    return 1;
}

static int math_type(lua_State *lua) {
    luaL_checkany(lua, 1);
    if (lua_type(lua, 1) == LUA_TNUMBER)
        lua_pushstring(lua, lua_isinteger(lua, 1) ? "integer" : "float");
    else
        lua_pushnil(lua);
    return 1;
}

static int math_ult(lua_State *lua) {
    lua_Unsigned a = (lua_Unsigned)luaL_checkinteger(lua, 1);
    lua_pushboolean(lua, a < (lua_Unsigned)luaL_checkinteger(lua, 2));
    return 1;
}

static int math_deg(lua_State *lua) {
    return give_real(lua, QUICK_WORK, real_at(lua, 1) * (180 / PI));
}

static int math_rad(lua_State *lua) {
    return give_real(lua, QUICK_WORK, real_at(lua, 1) * (PI / 180));
}

static int math_sqrt(lua_State *lua) {
    return give_real(lua, QUICK_WORK, sqrt(real_at(lua, 1)));
}

static int math_exp(lua_State *lua) {
    return give_real(lua, SERIES_WORK, elementary_exp(real_at(lua, 1)));
}

static int math_log(lua_State *lua) {
    double x = real_at(lua, 1);
    return give_real(lua, SERIES_WORK,
                     lua_isnoneornil(lua, 2) ? elementary_log(x)
                                             : elementary_log_in_base(x, real_at(lua, 2)));
}

static int math_sin(lua_State *lua) {
    return give_real(lua, QUICK_WORK, rot_of(real_at(lua, 1)).sin);
}

static int math_cos(lua_State *lua) {
    return give_real(lua, QUICK_WORK, rot_of(real_at(lua, 1)).cos);
}

static int math_tan(lua_State *lua) {
    Rot rot = rot_of(real_at(lua, 1));
    return give_real(lua, QUICK_WORK, rot.sin / rot.cos);
}

static double other_leg(double leg) {
    return sqrt((1 - leg) * (1 + leg));
}

static int math_asin(lua_State *lua) {
    double sine = real_at(lua, 1);
    return give_real(lua, SERIES_WORK, elementary_atan2(sine, other_leg(sine)));
}

static int math_acos(lua_State *lua) {
    double cosine = real_at(lua, 1);
    return give_real(lua, SERIES_WORK, elementary_atan2(other_leg(cosine), cosine));
}

static int math_atan(lua_State *lua) {
    double y = real_at(lua, 1);
    double x = lua_isnoneornil(lua, 2) ? 1 : real_at(lua, 2);
    return give_real(lua, SERIES_WORK, elementary_atan2(y, x));
}

void math_open(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"abs", math_abs},   {"acos", math_acos}, {"asin", math_asin},
        {"atan", math_atan}, {"ceil", math_ceil}, {"cos", math_cos},
        {"deg", math_deg},   {"exp", math_exp},   {"floor", math_floor},
        {"fmod", math_fmod}, {"log", math_log},   {"max", math_max},
        {"min", math_min},   {"modf", math_modf}, {"rad", math_rad},
        {"sin", math_sin},   {"sqrt", math_sqrt}, {"tan", math_tan},
        {"type", math_type}, {"ult", math_ult},   {"tointeger", math_tointeger},
        {NULL, NULL}};
    luaL_newlib(lua, functions);
    lua_pushnumber(lua, PI);
    lua_setfield(lua, -2, "pi");
    lua_pushnumber(lua, INFINITY);
    lua_setfield(lua, -2, "huge");
    lua_pushinteger(lua, LUA_MAXINTEGER);
    lua_setfield(lua, -2, "maxinteger");
    lua_pushinteger(lua, LUA_MININTEGER);
    lua_setfield(lua, -2, "mininteger");
}
