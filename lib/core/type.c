#include "core/type.h"

#include <voxgraft/view.h>

static const char *const names[TYPE_COUNT] = {"any", "u8",  "i8",  "u16", "i16", "u32",
                                              "i32", "u64", "i64", "f32", "f64"};

static const struct {
    size_t size;
    double lowest, highest;
} traits[TYPE_COUNT] = {
#define TRAITS(TYPE, T, LOWEST, HIGHEST) [TYPE] = {sizeof(T), (double)(LOWEST), (double)(HIGHEST)},
    INTEGER_TYPES(TRAITS) FLOAT_TYPES(TRAITS)
#undef TRAITS
};

bool type_is_valid(vxg_type type)
{
    return type >= VXG_U8 && type <= VXG_F64;
}

static vxg_type known(vxg_type type)
{
    return type_is_valid(type) ? type : VXG_ANY_TYPE;
}

const char *vxg_type_name(vxg_type type)
{
    return names[known(type)];
}

size_t vxg_type_size(vxg_type type)
{
    return traits[known(type)].size;
}

bool vxg_type_is_integer(vxg_type type)
{
    return type >= VXG_U8 && type <= VXG_I64;
}

double vxg_type_lowest(vxg_type type)
{
    return traits[known(type)].lowest;
}

double vxg_type_highest(vxg_type type)
{
    return traits[known(type)].highest;
}

vxg_type vxg_stencil_type(vxg_type input, vxg_type output)
{
    bool fits_f32 = input == VXG_F32 || vxg_type_size(input) <= 2;
    return fits_f32 && output != VXG_F64 ? VXG_F32 : VXG_F64;
}
