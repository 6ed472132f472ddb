// The page names each function and site once, and refers to it by number.
#ifndef COINSTR_EXPORT_HTML_PLACES_H
#define COINSTR_EXPORT_HTML_PLACES_H

#include "reader/records.h"
#include "support/json_writer.h"

struct places;

struct places *places_new(void);
void places_free(struct places *places);

// `site` must last until places_write.
uint32_t place_number(struct places *places, const struct site *site);

// The member "places".
void places_write(struct places *places, struct json_writer *json);

#endif
