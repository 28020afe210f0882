#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

enum { MAX_BYTES = 32 << 20, MAX_ALLOCATIONS = 200000, MAX_INSTRUCTIONS = 500000, HOOK_INTERVAL = 100 };

/* Blocks are linked so that a script can be abandoned at any point without a leak. */
typedef struct Block {
  _Alignas(max_align_t) struct Block *previous;
  struct Block *next;
  size_t size;
} Block;

static Block blocks;
static size_t bytes_in_use;
static long allocations;
static long instructions;
/* A script can catch any error, so a spent budget jumps past the interpreter instead. */
static jmp_buf out_of_budget;

static void link_block(Block *block) {
  block->previous = &blocks;
  block->next = blocks.next;
  block->next->previous = block;
  blocks.next = block;
  bytes_in_use += block->size;
}

static void unlink_block(Block *block) {
  block->previous->next = block->next;
  block->next->previous = block->previous;
  bytes_in_use -= block->size;
}

static void free_block(Block *block) {
  unlink_block(block);
  free(block);
}

static void *resize(void *pointer, size_t size) {
  Block *old = pointer ? (Block *)pointer - 1 : NULL;
  if (size == 0) {
    if (old) free_block(old);
    return NULL;
  }
  if (++allocations > MAX_ALLOCATIONS) longjmp(out_of_budget, 1);
  size_t other_bytes = bytes_in_use - (old ? old->size : 0);
  if (size > MAX_BYTES || other_bytes + sizeof(Block) + size > MAX_BYTES) return NULL;

  if (old) unlink_block(old);
  Block *block = realloc(old, sizeof(Block) + size);
  if (!block) {
    if (old) link_block(old);
    return NULL;
  }
  block->size = sizeof(Block) + size;
  link_block(block);
  return block + 1;
}

static void *allocate(void *context, void *pointer, size_t old_size, size_t size) {
  (void)context, (void)old_size;
  return resize(pointer, size);
}

/* Lua turns hooks off in __gc metamethods, so only the allocation count bounds those. */
static void count_instructions(lua_State *L, lua_Debug *event) {
  (void)L, (void)event;
  instructions += HOOK_INTERVAL;
  if (instructions > MAX_INSTRUCTIONS) longjmp(out_of_budget, 1);
}

static int call_original(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

/* Lua does not verify bytecode, so a crafted chunk could run native code. */
static int load_text(lua_State *L) {
  if (lua_gettop(L) < 3) lua_settop(L, 3);
  lua_pushliteral(L, "t");
  lua_replace(L, 3);
  return call_original(L);
}

/* Without an argument, math.randomseed would read the clock. */
static int seed_without_clock(lua_State *L) {
  if (lua_gettop(L) == 0) lua_pushinteger(L, 0);
  return call_original(L);
}

static int print_nothing(lua_State *L) {
  for (int i = 1, count = lua_gettop(L); i <= count; i++) {
    luaL_tolstring(L, i, NULL);
    lua_pop(L, 1);
  }
  return 0;
}

static void wrap(lua_State *L, const char *library, const char *name, lua_CFunction wrapper) {
  lua_getglobal(L, library);
  lua_getfield(L, -1, name);
  lua_pushcclosure(L, wrapper, 1);
  lua_setfield(L, -2, name);
  lua_pop(L, 1);
}

static void open_libraries(lua_State *L) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},        {LUA_COLIBNAME, luaopen_coroutine}, {LUA_MATHLIBNAME, luaopen_math},
      {LUA_STRLIBNAME, luaopen_string}, {LUA_TABLIBNAME, luaopen_table},    {LUA_UTF8LIBNAME, luaopen_utf8},
  };
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
    luaL_requiref(L, libraries[i].name, libraries[i].func, 1);
  }

  lua_pushnil(L);
  lua_setglobal(L, "dofile");
  lua_pushnil(L);
  lua_setglobal(L, "loadfile");
  lua_register(L, "print", print_nothing);
  wrap(L, LUA_GNAME, "load", load_text);
  wrap(L, LUA_MATHLIBNAME, "randomseed", seed_without_clock);

  lua_getglobal(L, LUA_MATHLIBNAME);
  lua_getfield(L, -1, "randomseed");
  lua_call(L, 0, 0);
  lua_settop(L, 0);
}

static void run_script(const char *text, size_t size) {
  lua_State *L = lua_newstate(allocate, NULL);
  if (!L) return;
  open_libraries(L);
  lua_sethook(L, count_instructions, LUA_MASKCOUNT, HOOK_INTERVAL);
  if (luaL_loadbufferx(L, text, size, "=input", "t") == LUA_OK) lua_pcall(L, 0, 0, 0);
  lua_close(L);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  blocks.previous = blocks.next = &blocks;
  bytes_in_use = 0;
  allocations = instructions = 0;
  if (setjmp(out_of_budget) == 0) {
    run_script((const char *)data, size);
  } else {
    while (blocks.next != &blocks) free_block(blocks.next);
  }
  return 0;
}
