#include "model/pools.h"

#include "support/text.h"

const char *pool_name(const char *thread_name) {
  g_autoptr(GString) name = g_string_new("");
  for (const char *at = thread_name; *at; at++) {
    if (!g_ascii_isdigit(*at))
      g_string_append_c(name, *at);
    else if (!g_ascii_isdigit(at[1]))
      g_string_append_c(name, '*');
  }
  return text_intern(name->str);
}

bool route_leaves_pool(const struct route_totals *route) {
  return *route->from_name && *route->to_name &&
         pool_name(route->from_name) != pool_name(route->to_name);
}

GPtrArray *routes_between_pools(const GPtrArray *routes) {
  GPtrArray *sums = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (unsigned i = 0; i < routes->len; i++) {
    const struct route_totals *route = routes->pdata[i];
    if (!route_leaves_pool(route))
      continue;
    const char *from = pool_name(route->from_name), *to = pool_name(route->to_name);
    g_autofree char *key = g_strdup_printf("%p %p %p", (void *)route->site, from, to);
    struct route_totals *sum = g_hash_table_lookup(index, key);
    if (!sum) {
      g_ptr_array_add(sums, sum = g_new(struct route_totals, 1));
      *sum = (struct route_totals){.site = route->site, .from_name = from, .to_name = to};
      g_hash_table_insert(index, g_steal_pointer(&key), sum);
    }
    sum->hops += route->hops;
  }
  return sums;
}
