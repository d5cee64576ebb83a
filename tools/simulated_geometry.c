/* `voxgraft simulatedgeometry`: writes a regular orbit, with the flags of RTK's program. */
#include "command.h"

#include <voxgraft/geometry.h>

#include <stdlib.h>
#include <string.h>

static char orbit[1024] = "orbit:";
static const char *output;

/* The target is the setting's name in an orbit's text. */
static int parse_setting(const option *self, const char *value)
{
    size_t length = strlen(orbit), room = sizeof orbit - length;
    if (strchr(value, ',') ||
        (size_t)snprintf(orbit + length, room, "%s=%s,", (const char *)self->target, value) >= room)
        return complain(EXIT_USAGE, "%s takes one number, not '%.40s'", self->name, value);
    return EXIT_SUCCESS;
}

static const option options[] = {
    {"-n, --nproj", "N", "the number of views", parse_setting, "views"},
    {"-o, --output", "FILE", "the XML file to write", parse_text, (void *)&output},
    {"-f, --first_angle", "DEGREES", "default 0", parse_setting, "first_angle"},
    {"-a, --arc", "DEGREES", "whose end has no view; default 360", parse_setting, "arc"},
    {"--sid", "MM", "from source to isocentre; default 1000", parse_setting, "sid"},
    {"--sdd", "MM", "from source to detector, or 0 for parallel rays; default 1536", parse_setting,
     "sdd"},
    {"--proj_iso_x", "MM", "the detector's offset", parse_setting, "proj_iso_x"},
    {"--proj_iso_y", "MM", "likewise, along the axis", parse_setting, "proj_iso_y"},
    {"--source_x", "MM", "the source's offset", parse_setting, "source_x"},
    {"--source_y", "MM", "likewise, along the axis", parse_setting, "source_y"},
    {"--in_angle", "DEGREES", "the detector's turn in its plane", parse_setting, "in_angle"},
    {"--out_angle", "DEGREES", "the tilt out of the orbit's plane", parse_setting, "out_angle"},
    {"--rad_cyl", "MM", "a cylindrical detector's radius", parse_setting, "rad_cyl"},
    {0},
};

static int run(int count, char **words)
{
    (void)count, (void)words;
    if (!output || !strstr(orbit, "views="))
        return complain(EXIT_USAGE, "simulatedgeometry needs -n and -o");
    vxg_object *geometry = vxg_geometry_type.from_text(orbit);
    if (!geometry)
        return report_refusal();
    vxg_status status = vxg_geometry_write(output, geometry);
    vxg_object_unref(geometry);
    return status == VXG_OK ? EXIT_SUCCESS : report_failure();
}

const command simulated_geometry_command = {
    .name = "simulatedgeometry",
    .help = "write the geometry file of a regular cone-beam orbit",
    .options = options,
    .run = run,
};
