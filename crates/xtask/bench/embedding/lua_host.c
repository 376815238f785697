/* The embedding rows on Lua's C API; crates/zengl/examples/embed_bench.rs does the same with zengl. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

static int host_add(lua_State *lua) {
    lua_pushinteger(lua, luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2));
    return 1;
}

static int counter_add(lua_State *lua) {
    lua_Integer *counter = luaL_checkudata(lua, 1, "Counter");
    lua_pushinteger(lua, *counter += luaL_checkinteger(lua, 2));
    return 1;
}

static void add_counter(lua_State *lua) {
    *(lua_Integer *)lua_newuserdata(lua, sizeof(lua_Integer)) = 0;
    luaL_newmetatable(lua, "Counter");
    lua_pushcfunction(lua, counter_add);
    lua_setfield(lua, -2, "add");
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "theCounter");
}

static lua_State *new_vm(void) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_register(lua, "hostAdd", host_add);
    (void)luaL_dostring(lua, "function add(a, b) return a + b end "
        "function count(n) local counter, total = theCounter for i = 0, n - 1 do total = counter:add(i) end return total end "
                             "function sum(n) local total = 0 for i = 0, n - 1 do total = hostAdd(total, i) end return total end");
    return lua;
}

static lua_Integer call(lua_State *lua, const char *name, lua_Integer a, lua_Integer b) {
    lua_getglobal(lua, name);
    lua_pushinteger(lua, a);
    lua_pushinteger(lua, b);
    lua_pcall(lua, 2, 1, 0);
    lua_Integer result = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return result;
}

int main(int count, char **arguments) {
    const char *row = count > 1 ? arguments[1] : "";
    lua_Integer total = 0;
    if (strcmp(row, "new_vm") == 0) {
        for (int i = 0; i < 10000; i++) {
            lua_State *lua = new_vm();
            total = call(lua, "add", total, i);
            lua_close(lua);
        }
    } else if (strcmp(row, "host_to_script") == 0) {
        lua_State *lua = new_vm();
        for (int i = 0; i < 10000000; i++) total = call(lua, "add", total, i);
    } else if (strcmp(row, "method_call") == 0) {
        lua_State *lua = new_vm();
        add_counter(lua);
        total = call(lua, "count", 10000000, 0);
    } else {
        total = call(new_vm(), "sum", 20000000, 0);
    }
    printf("%lld\n", (long long)total);
}
