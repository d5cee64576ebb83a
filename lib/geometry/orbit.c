/* A geometry's spelling as a parameter: a path, or a regular orbit written out. */
#include "core/error.h"
#include "core/number.h"
#include "core/text.h"
#include "geometry/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char prefix[] = "orbit:";

typedef struct orbit {
    vxg_projection first;
    double views, arc, radius;
} orbit;

static double *find_setting(orbit *self, const char *name, size_t length)
{
    struct {
        const char *name;
        double *value;
    } settings[3 + FIELD_COUNT] = {
        {"views", &self->views}, {"arc", &self->arc}, {"rad_cyl", &self->radius}};
    for (int field = 0; field < FIELD_COUNT; field++) {
        settings[3 + field].name = view_fields[field].flag;
        settings[3 + field].value = view_field(&self->first, field);
    }
    text known = {0};
    double *found = NULL;
    for (int i = 0; !found && i < 3 + FIELD_COUNT && settings[i].name; i++) {
        if (strlen(settings[i].name) == length && memcmp(settings[i].name, name, length) == 0)
            found = settings[i].value;
        text_printf(&known, " %s", settings[i].name);
    }
    if (!found)
        vxg_fail(VXG_ERROR_ARGUMENT, "an orbit has no setting '%.*s', only:%s", (int)length, name,
                 text_string(&known));
    text_free(&known);
    return found;
}

static vxg_status parse_orbit(const char *rest, orbit *self)
{
    while (*rest) {
        size_t length = strcspn(rest, "=,");
        double *setting = find_setting(self, rest, length);
        if (!setting)
            return VXG_ERROR_ARGUMENT;
        number value = 0;
        const char *end = rest[length] == '=' ? number_parse(rest + length + 1, &value) : NULL;
        if (!end || (*end && *end != ',') || !isfinite(value))
            return vxg_fail(VXG_ERROR_ARGUMENT, "an orbit's '%.*s' needs a finite number",
                            (int)strcspn(rest, ","), rest);
        *setting = (double)value;
        rest = end + (*end == ',');
    }
    if (self->views < 1 || self->views > MOST_VIEWS || self->views != floor(self->views))
        return vxg_fail(VXG_ERROR_ARGUMENT, "an orbit needs views=N, a whole number from 1 to %d",
                        MOST_VIEWS);
    return VXG_OK;
}

vxg_object *geometry_from_text(const char *spelling)
{
    if (!spelling || strncmp(spelling, prefix, strlen(prefix)) != 0)
        return vxg_geometry_read(spelling);
    orbit self = {VXG_PROJECTION(.source_to_isocenter = 1000, .source_to_detector = 1536),
                  .arc = 360};
    if (parse_orbit(spelling + strlen(prefix), &self) != VXG_OK)
        return error_no_handle();
    int count = (int)self.views;
    vxg_projection *views = malloc((size_t)count * sizeof *views);
    if (!views) {
        error_no_memory();
        return error_no_handle();
    }
    for (int view = 0; view < count; view++) {
        views[view] = self.first;
        views[view].gantry_angle += view * self.arc / count;
    }
    vxg_object *geometry = vxg_geometry_new(count, views, self.radius);
    free(views);
    return geometry;
}
