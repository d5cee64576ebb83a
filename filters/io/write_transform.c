/* Writes a transform file, which takes its place together with the update's other files. */
#include <voxgraft/filter.h>
#include <voxgraft/transform.h>

static const vxg_parameter parameters[] = {
    {.name = "path",
     .kind = VXG_TEXT,
     .help = "a .tfm, .mat or .h5 file, or for a displacement field also an image"},
    {.name = "transform",
     .kind = VXG_OBJECT,
     .help = "a transform file, or @filter",
     .object_type = &vxg_transform_type},
    {0},
};

static vxg_status generate_data(vxg_job *job)
{
    return vxg_transaction_add_transform(vxg_job_transaction(job), vxg_job_text(job, "path"),
                                         vxg_job_object(job, "transform"));
}

const vxg_filter_type write_transform_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "write_transform",
    .help = "Writes a transform as ITK, ANTs and Slicer read it",
    .parameters = parameters,
    .generate_data = generate_data,
    .example =
        "path=turn.tfm transform=@turn , make_transform euler parameters=0,0,1,1,2,3 name=turn",
};
