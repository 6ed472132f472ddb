#include "export/html_places.h"

#include "export/export.h"
#include "reader/names.h"
#include "support/text.h"

enum { MAX_FULL_NAME_COLUMNS = 400 };

struct places {
  GPtrArray *sites;
  GHashTable *numbers;
};

struct places *places_new(void) {
  struct places places = {g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
  return g_memdup2(&places, sizeof places);
}

void places_free(struct places *places) {
  g_ptr_array_unref(places->sites);
  g_hash_table_unref(places->numbers);
  g_free(places);
}

uint32_t place_number(struct places *places, const struct site *site) {
  void *number;
  if (g_hash_table_lookup_extended(places->numbers, site, NULL, &number))
    return GPOINTER_TO_UINT(number);
  g_hash_table_insert(places->numbers, (void *)site, GUINT_TO_POINTER(places->sites->len));
  g_ptr_array_add(places->sites, (void *)site);
  return places->sites->len - 1;
}

void places_write(struct places *places, struct json_writer *json) {
  json_begin_array(json, "places");
  for (unsigned i = 0; i < places->sites->len; i++) {
    const struct site *site = places->sites->pdata[i];
    json_begin_object(json, NULL);
    json_string(json, "location", text_safe(site_location(site)));
    if (site == site->entry) {
      g_autofree char *full = text_fit(text_safe(site->function), MAX_FULL_NAME_COLUMNS);
      json_string(json, "name", export_name(site->function));
      json_string(json, "fullName", full);
      json_bool(json, "isUser", site_is_user_code(site));
    } else {
      json_uint(json, "entry", place_number(places, site->entry));
      json_string(json, "kind", site_kind_name(site->kind));
      json_string(json, "awaiter", *site->awaiter ? export_name(site->awaiter) : "");
    }
    json_end_object(json);
  }
  json_end_array(json);
}
