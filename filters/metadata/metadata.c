/* Filters that change an image's metadata. Their output stands for their input, so that the
 * filters on both sides still fuse. */
#include <voxgraft/filter.h>

#include <stdlib.h>
#include <string.h>

static vxg_status hand_on_input(vxg_job *job)
{
    return vxg_graft(job, 0, vxg_job_source(job, 0), 0);
}

/* Takes over the reference. */
static vxg_status give(vxg_job *job, vxg_metadata *metadata, vxg_status status)
{
    if (status == VXG_OK)
        status = vxg_job_set_metadata(job, 0, metadata);
    vxg_metadata_unref(metadata);
    return status;
}

static vxg_status set_key(vxg_job *job)
{
    vxg_metadata *metadata = vxg_metadata_ref(vxg_job_input_metadata(job, 0));
    vxg_status status =
        vxg_metadata_set(&metadata, vxg_job_text(job, "key"), vxg_job_text(job, "value"));
    return give(job, metadata, status);
}

static vxg_status change_keys(vxg_job *job, bool copies)
{
    char *patterns = strdup(vxg_job_text(job, "keys")), *rest = patterns;
    vxg_status status = patterns ? VXG_OK : vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    vxg_metadata *metadata = vxg_metadata_ref(vxg_job_input_metadata(job, 0));
    while (rest && status == VXG_OK) {
        const char *pattern = strsep(&rest, ",");
        status = copies ? vxg_metadata_copy(&metadata, vxg_job_input_metadata(job, 1), pattern)
                        : vxg_metadata_remove(&metadata, pattern);
    }
    free(patterns);
    return give(job, metadata, status);
}

static vxg_status copy_keys(vxg_job *job)
{
    return change_keys(job, true);
}

static vxg_status remove_keys(vxg_job *job)
{
    return change_keys(job, false);
}

static const vxg_parameter key_and_value[] = {
    {.name = "key", .kind = VXG_TEXT, .help = "The key; its letter case counts."},
    {.name = "value", .kind = VXG_TEXT, .help = "Its text, in place of any that it had."},
    {0},
};

static const vxg_parameter patterns[] = {
    {.name = "keys",
     .kind = VXG_TEXT,
     .initial = "*",
     .help = "The keys, with commas between them. A * stands for any run of characters."},
    {0},
};

const vxg_filter_type set_metadata_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "set_metadata",
    .help = "Sets one key of the metadata.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = key_and_value,
    .generate_output_information = set_key,
    .generate_pipeline = hand_on_input,
    .example = "key=Segment0_Name value=liver",
};

const vxg_filter_type copy_metadata_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "copy_metadata",
    .help = "Adds the metadata of in1, on any grid, to that of in0.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = patterns,
    .generate_output_information = copy_keys,
    .generate_pipeline = hand_on_input,
};

const vxg_filter_type remove_metadata_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "remove_metadata",
    .help = "Removes keys from the metadata; by default all.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = patterns,
    .generate_output_information = remove_keys,
    .generate_pipeline = hand_on_input,
};
