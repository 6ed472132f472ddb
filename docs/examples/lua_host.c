// Runs a Lua script whose tasks take turns, and traces each as a fiber named by its Lua source.
//   clang -g lua_host.c -o lua_host $(pkg-config --cflags --libs coinstr lua5.4)
#include <coinstr.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>

struct task {
  lua_State *thread;
  int reference; // Keeps the thread from the collector.
  int arguments;
  struct coinstr_fiber *fiber;
  STAILQ_ENTRY(task) next;
};

static STAILQ_HEAD(, task) ready = STAILQ_HEAD_INITIALIZER(ready);

// A function has no name of its own, so this looks for a global that holds the first argument.
static const char *global_name(lua_State *lua) {
  lua_pushglobaltable(lua);
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
    if (lua_rawequal(lua, -1, 1) && lua_type(lua, -2) == LUA_TSTRING)
      return lua_tostring(lua, -2);
  return NULL;
}

// spawn(function, ...) in Lua.
static int spawn(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TFUNCTION);
  int count = lua_gettop(lua);
  lua_Debug source;
  lua_pushvalue(lua, 1);
  lua_getinfo(lua, ">S", &source);
  const char *name = global_name(lua);
  if (!name)
    name = lua_pushfstring(lua, "%s:%d", source.short_src, source.linedefined);

  struct task *task = malloc(sizeof *task);
  if (!task)
    return luaL_error(lua, "not enough memory");
  task->fiber = coinstr_fiber_create(name, source.short_src, source.linedefined);
  task->arguments = count - 1;
  task->thread = lua_newthread(lua);
  task->reference = luaL_ref(lua, LUA_REGISTRYINDEX);
  lua_settop(lua, count);
  lua_xmove(lua, task->thread, count);
  STAILQ_INSERT_TAIL(&ready, task, next);
  return 0;
}

static void take_turn(lua_State *lua, struct task *task) {
  int results = 0;
  coinstr_fiber_enter(task->fiber);
  int status = lua_resume(task->thread, lua, task->arguments, &results);
  if (status == LUA_YIELD) {
    lua_Debug caller = {0}; // Level 0 is coroutine.yield itself.
    if (lua_getstack(task->thread, 1, &caller))
      lua_getinfo(task->thread, "Sl", &caller);
    coinstr_fiber_leave(task->fiber, caller.short_src,
                        caller.currentline > 0 ? caller.currentline : 0);
    lua_pop(task->thread, results);
    task->arguments = 0;
    STAILQ_INSERT_TAIL(&ready, task, next);
    return;
  }
  coinstr_fiber_end(task->fiber);
  if (status != LUA_OK)
    fprintf(stderr, "%s\n", luaL_tolstring(task->thread, -1, NULL));
  luaL_unref(lua, LUA_REGISTRYINDEX, task->reference);
  free(task);
}

int main(int argc, char **argv) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  lua_register(lua, "spawn", spawn);
  if (argc != 2 || luaL_dofile(lua, argv[1])) {
    fprintf(stderr, "%s\n", argc != 2 ? "usage: lua_host SCRIPT" : lua_tostring(lua, -1));
    return 1;
  }
  for (struct task *task = NULL; (task = STAILQ_FIRST(&ready));) {
    STAILQ_REMOVE_HEAD(&ready, next);
    take_turn(lua, task);
  }
  lua_close(lua);
}
