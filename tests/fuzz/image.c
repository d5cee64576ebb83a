/* Image files. An input is a file's name, a line end, and its content. */
#include "fuzz/fuzz.h"

#include "io/dicom/elements.h"
#include "io/dicom/rle.h"
#include "io/dicom/siemens.h"
#include "io/folders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES_READ = 1 << 20, MOST_CHUNKS_READ = 1 << 14 };

/* The formats whose headers are read by our own code. */
static const char *const names[] = {"x.mha", "x.nrrd", "x.vtk", "x.npy", "x.nii",
                                    "x.tif", "x.mrc",  "x.mgh", "x.mgz", "x.dcm"};
enum { NAME_COUNT = sizeof names / sizeof *names };

static const char *const written_by_others[] = {
    "x.mha\nNDims = 2\nDimSize = 2 2\nElementType = MET_SHORT\nBinaryData = False\n"
    "Position = 1 2\nElementSize = 1 1\nElementDataFile = LOCAL\n1 2 3 4\n",
    "x.mha\nNDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\nHeaderSize = -1\n"
    "ElementByteOrderMSB = True\nElementDataFile = LIST 2D\npart0\npart1\n",
    "x.mha\nNDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\nElementDataFile = part%d 0 1 1\n",
    "x.nrrd\nNRRD0004\ntype: float\ndimension: 3\nsizes: 2 2 1\nspace: RAS\nencoding: text\n"
    "kinds: domain vector domain\nspace directions: (1,0,0) none (0,1,0)\n"
    "space units: \"um\" \"um\" \"um\"\n\n1 2 3 nan\n",
    "x.nrrd\nNRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nspacings: 1 2 3\nencoding: raw\n"
    "line skip: 0\nbyte skip: 1\ndata file: part%d 0 1 1 2\n",
    "x.nrrd\nNRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 2\nencoding: raw\n"
    "data file: LIST\npart0\npart1\n",
    "x.nrrd\nNRRD0005\ntype: uchar\ndimension: 2\nsizes: 3 1\nkinds: list domain\nspace: RAS\n"
    "space origin: (0,0,0)\nmeasurement frame: (0,1,0) (1,0,0) (0,0,1)\nencoding: bzip2\n"
    "content: c\nDWMRI_b-value:=1\\n\n\nBZh91AY&SY",
    "x.vtk\n# vtk DataFile Version 3.0\nt\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 3 2 2\n"
    "CELL_DATA 2\nFIELD f 1\nv 1 2 int\n1 2\n",
    "x.dcm\n"};

static void add_dicom_seed(void)
{
    static const char elements[] = "DICM\2\0\x10\0UI\x14\0"
                                   "1.2.840.10008.1.2.1\0"
                                   "\x08\0\x40\x11SQ\0\0\xff\xff\xff\xff"
                                   "\xfe\xff\0\xe0\xff\xff\xff\xff\xfe\xff\x0d\xe0\0\0\0\0"
                                   "\xfe\xff\xdd\xe0\0\0\0\0"
                                   "\x28\0\x10\0US\2\0\1\0"
                                   "\xe0\x7f\x10\0OW\0\0\2\0\0\0\7";
    char file[128 + sizeof elements] = "";
    memcpy(file + 128, elements, sizeof elements);
    put_file("x.dcm", file, sizeof file);
    add_seed("x.dcm\n", "x.dcm");
    /* The same bytes are also tried as Siemens' header, and as a frame of RLE. */
    static const char siemens[120] = {
        'S', 'V', '1', '0', [16] = 'N', [92] = 1, [104] = 2, [116] = '7'};
    static const char runs[68] = {2, [4] = 64, [8] = 66, [64] = -3, 1, -3, 2};
    put_file("x.dcm", siemens, sizeof siemens);
    add_seed("x.dcm\n", "x.dcm");
    put_file("x.dcm", runs, sizeof runs);
    add_seed("x.dcm\n", "x.dcm");
}

/* The description of a hyperstack is overwritten by those of other programs. */
static void add_tiff_seeds(void)
{
    static const char *const descriptions[] = {
        NULL, "{\"shape\": [2, 2, 2, 3], \"axes\": \"CZYX\", \"truncated\": true, \"a\": NaN}",
        "ImageJ=1\nimages=4\nframes=4\ncf=1\nc0=1\nc1=2\nc2=3\nxorigin=1\ntunit=ms\norder=tzc"};
    vxg_info info = VXG_INFO(.type = VXG_U8, .components = 2, .dimension = 3, .size = {3, 2, 2});
    for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; i++) {
        if (vxg_file_write("x.ome.tif", &info, (char[24]){1, 2}, 0) != VXG_OK)
            return;
        char bytes[4096];
        FILE *file = fopen("x.ome.tif", "rb");
        size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
        char *xml = memmem(bytes, size, "<?xml", 5);
        if (file)
            fclose(file);
        if (xml && descriptions[i])
            memcpy(xml, descriptions[i], strlen(descriptions[i]) + 1);
        put_file("x.tif", bytes, size);
        add_seed("x.tif\n", "x.tif");
    }
}

static vxg_metadata *some_metadata(void)
{
    vxg_metadata *metadata = NULL;
    vxg_metadata_set(&metadata, "nifti_extension0_code6", "text");
    vxg_metadata_set(&metadata, "nifti_extension1_code4_base64", "AAEC");
    vxg_metadata_set(&metadata, "nifti_sform_code", "4");
    return metadata;
}

/* A store's input is a group's metadata, an array's and a chunk, with a form feed after the first
 * two. */
static const char STORE_HEAD[] = "x.zarr\n";

#define STORE_GROUP                                                                                \
    "x.zarr\n{\"attributes\": {\"voxgraft\": {\"direction\": [0, 1, 1, 0]}, \"multiscales\": [{"   \
    "\"axes\": [{\"name\": \"y\", \"type\": \"space\", \"unit\": \"nm\"}, \"x\"], \"datasets\": "  \
    "[{\"path\": \"0\", \"coordinateTransformations\": [{\"type\": \"scale\", \"scale\": [1, "     \
    "2]}]}]}]}}\f"
#define STORE_ARRAY                                                                                \
    STORE_GROUP                                                                                    \
    "{\"zarr_format\": 3, \"node_type\": \"array\", \"shape\": [3, 5], \"data_type\": "            \
    "\"float16\", \"fill_value\": \"0x7c00\", \"chunk_key_encoding\": \"v2\", "                    \
    "\"chunk_grid\": "                                                                             \
    "{\"name\": \"regular\", \"configuration\": {\"chunk_shape\": [2, 2]}}, \"codecs\": "

static void add_store_seeds(void)
{
    add_seed(STORE_GROUP "{\"zarr_format\": 2, \"node_type\": \"array\", \"shape\": [3, 5], "
                         "\"chunks\": [2, 2], \"dtype\": \">u2\", \"order\": \"F\", "
                         "\"compressor\": null, \"fill_value\": NaN}\f01234567",
             NULL);
    add_seed(STORE_ARRAY "[{\"name\": \"transpose\", \"configuration\": {\"order\": [1, 0]}}, "
                         "\"bytes\", \"gzip\", \"crc32c\"]}\f01234567",
             NULL);
    put_file("shard", (const uint64_t[]){7, 0, 4, 4, 4}, 5 * sizeof(uint64_t));
    add_seed(STORE_ARRAY "[{\"name\": \"sharding_indexed\", \"configuration\": {\"chunk_shape\": "
                         "[1, 2], \"codecs\": [\"bytes\"], \"index_codecs\": [\"bytes\"]}}]}\f",
             "shard");
}

static void add_seeds(void)
{
    vxg_metadata *metadata = some_metadata();
    put_file("part0", "01234567", 8);
    put_file("part1", "89abcdef", 8);
    for (size_t i = 0; i < sizeof written_by_others / sizeof *written_by_others; i++)
        add_seed(written_by_others[i], NULL);
    add_dicom_seed();
    add_tiff_seeds();
    add_store_seeds();
    for (int i = 0; i < 4 * NAME_COUNT; i++) {
        const char *name = names[i / 4];
        vxg_info info = VXG_INFO(.type = i & 2 ? VXG_U8 : VXG_F32, .components = i & 2 ? 3 : 1,
                                 .dimension = 3, .size = {3, 2, 2});
        char head[16];
        snprintf(head, sizeof head, "%s\n", name);
        vxg_write_options options = VXG_WRITE_OPTIONS(.flags = i & 1 ? VXG_WRITE_COMPRESSED : 0,
                                                      .metadata = i & 2 ? metadata : NULL);
        if (vxg_file_write_with(name, &info, (float[12]){1, 2}, &options) == VXG_OK)
            add_seed(head, name);
    }
    vxg_metadata_unref(metadata);
}

static void read_voxels(vxg_file *file)
{
    const vxg_info *info = vxg_file_info(file);
    if (vxg_info_bytes(info) > MOST_BYTES_READ)
        return;
    int64_t slices = info->size[info->dimension - 1];
    void *voxels = malloc(vxg_info_bytes(info));
    is_accepted(vxg_file_read(file, slices - 1, 1, voxels) == VXG_OK);
    is_accepted(vxg_file_read(file, 0, slices, voxels) == VXG_OK);
    free(voxels);
}

static void try_file(const char *name, char *content, size_t size)
{
    /* A header may name other files, which must lie in this folder. */
    bool names_files = strstr(name, ".mha") || strstr(content, "NRRD") || strstr(name, ".nrrd");
    for (size_t i = 0; names_files && i < size; i++)
        if (content[i] == '/' || content[i] == '\\')
            content[i] = '_';
    /* The parser of HDF5 is not ours. */
    if (strncmp(content, "\x89HDF", 4) == 0 || strncmp(content, "MATLAB", 6) == 0)
        return;
    put_file(name, content, size);
#if HAVE_DICOM
    dicom_outline outline;
    if (strcmp(name, "x.dcm") == 0) {
        char values[16];
        csa_find((unsigned char *)content, size, "N", values, sizeof values);
        rle_decode((unsigned char *)content, size, 4, 1, 2, (unsigned char[8]){0});
        is_accepted(dicom_outline_file(name, &outline) == VXG_OK);
        return;
    }
#endif
    vxg_file *file = vxg_file_open(name);
    if (is_accepted(file))
        read_voxels(file);
    vxg_file_close(file);
}

static void try_store(const char *content, size_t size)
{
    static const char *const files[] = {"x.zarr/zarr.json", "x.zarr/0/zarr.json", "x.zarr/0/0.0"};
    folder_make_for(files[2], 0);
    for (int i = 0; i < 3; i++) {
        const char *end = i < 2 ? memchr(content, '\f', size) : NULL;
        size_t length = end ? (size_t)(end - content) : size;
        put_file(files[i], content, length);
        content += length + (end != NULL);
        size -= length + (end != NULL);
    }
    vxg_file *file = vxg_file_open("x.zarr");
    if (is_accepted(file) && vxg_info_samples(vxg_file_info(file)) <= MOST_CHUNKS_READ)
        read_voxels(file);
    vxg_file_close(file);
}

static void try_input(char *input, size_t size)
{
    if (strncmp(input, STORE_HEAD, strlen(STORE_HEAD)) == 0)
        try_store(input + strlen(STORE_HEAD), size - strlen(STORE_HEAD));
    size_t head = strcspn(input, "\n");
    for (int i = 0; head < size && i < NAME_COUNT; i++)
        if (strlen(names[i]) == head && memcmp(names[i], input, head) == 0)
            try_file(names[i], input + head + 1, size - head - 1);
}

const fuzzer image_fuzzer = {"image", add_seeds, try_input};
