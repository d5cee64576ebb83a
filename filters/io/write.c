/* Writes an image file. What the format cannot hold is refused before any work is done. */
#include <voxgraft/filter.h>

static const vxg_parameter parameters[] = {
    {.name = "path", .kind = VXG_TEXT, .help = "the file; its extension picks the format"},
    {.name = "compress", .kind = VXG_BOOLEAN, .initial = "false", .help = "compress the voxels"},
    {.name = "compression_level",
     .kind = VXG_INTEGER,
     .flags = VXG_OPTIONAL,
     .range = "[1, 9]",
     .help = "compress at this level: 1 is quickest, and 9 gives the smallest file; by default 2"},
    {.name = "dicom_tags",
     .kind = VXG_BOOLEAN,
     .initial = "false",
     .help = "store the DICOM tags, which name the patient, in a file of another format too"},
    {.name = "hyperstack",
     .kind = VXG_BOOLEAN,
     .flags = VXG_OPTIONAL,
     .help = "of a TIFF: each component gets its own pages, as ImageJ has channels; by default "
             "only where they are known to be channels. ITK needs false"},
    {.name = "compressor",
     .kind = VXG_CHOICE,
     .flags = VXG_OPTIONAL,
     .range = "gzip|zstd|blosc",
     .help = "of a Zarr store: compress with this; by default zstd"},
    {.name = "zarr_format",
     .kind = VXG_INTEGER,
     .initial = "3",
     .range = "[2, 3]",
     .help = "of a Zarr store: 3 gives OME-Zarr 0.5, and 2 gives 0.4"},
    {.name = "reference",
     .kind = VXG_TEXT,
     .flags = VXG_OPTIONAL,
     .help =
         "of DICOM: the folder or file that it is derived from; by default the image's tags count"},
    {.name = "reference_series",
     .kind = VXG_TEXT,
     .flags = VXG_OPTIONAL,
     .help = "of DICOM: which series of the reference, as for read"},
    {.name = "description",
     .kind = VXG_TEXT,
     .flags = VXG_OPTIONAL,
     .help = "of DICOM: the new series' description"},
    {.name = "segmentation",
     .kind = VXG_CHOICE,
     .initial = "none",
     .range = "none|binary|label_map",
     .help = "of DICOM: write labels as one segmentation of this kind"},
    {.name = "quantize",
     .kind = VXG_BOOLEAN,
     .initial = "false",
     .help = "of DICOM: round floats and wide integers to 16 bits, with a slope and an intercept"},
    {0},
};

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_write_options options = VXG_WRITE_OPTIONS(.metadata = vxg_job_input_metadata(job, 0));
    if (vxg_job_integer(job, "compress"))
        options.flags |= VXG_WRITE_COMPRESSED;
    if (vxg_job_count(job, "compression_level"))
        options.flags |= VXG_WRITE_LEVEL(vxg_job_integer(job, "compression_level"));
    if (vxg_job_integer(job, "dicom_tags"))
        options.flags |= VXG_WRITE_DICOM_TAGS;
    if (vxg_job_count(job, "hyperstack"))
        options.flags |=
            vxg_job_integer(job, "hyperstack") ? VXG_WRITE_HYPERSTACK : VXG_WRITE_INTERLEAVED;
    if (vxg_job_count(job, "compressor"))
        options.flags |= (unsigned)VXG_WRITE_GZIP << vxg_job_integer(job, "compressor");
    if (vxg_job_integer(job, "zarr_format") == 2)
        options.flags |= VXG_WRITE_ZARR_2;
    options.reference = vxg_job_text(job, "reference");
    options.reference_series = vxg_job_text(job, "reference_series");
    options.description = vxg_job_text(job, "description");
    options.segmentation = (vxg_segmentation)vxg_job_integer(job, "segmentation");
    options.quantize = vxg_job_integer(job, "quantize");
    return vxg_job_will_write_with(job, vxg_job_text(job, "path"), &options);
}

const vxg_filter_type write_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "write",
    .help = "Writes an image file, and replaces an earlier one only when the new one is complete",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = parameters,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = vxg_job_take_slabs,
    .generate_data = vxg_job_write_input,
    .example = "path=image.mha",
};
