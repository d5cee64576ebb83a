#include "expression/generator.h"

#include "core/type.h"

#include <inttypes.h>

/* An image with more components is read one by one, since most of them may be unused. */
enum { MOST_COMPONENTS_READ_AT_ONCE = 4 };

const char *cuda_type_name(vxg_type type)
{
    static const char *const names[TYPE_COUNT] = {
#define NAME(TYPE, T, LOWEST, HIGHEST) [TYPE] = #T,
        INTEGER_TYPES(NAME) FLOAT_TYPES(NAME)
#undef NAME
    };
    return names[type];
}

bool step_is_argument(const program_step *one)
{
    return one->is_uniform && one->slot >= 0 && !is_literal(&one->is) && !one->is_measured;
}

static void generate_fields(text *source, const program *run)
{
    text_add(source, "    result_type *result;\n");
    for (int image = 0; image < run->images.count; image++)
        text_printf(source, "    const %s *image%d;\n",
                    cuda_type_name(run->images.items[image].type), image);
    if (run->is_measured)
        text_add(source, "    const uint64_t *measured;\n");
    for (int number = 0; number < run->steps.count; number++)
        if (step_is_argument(&run->steps.items[number]))
            text_printf(source, "    alignas(8) %s v%d;\n",
                        cuda_type_name(run->steps.items[number].is.type), number);
}

/* Reals go by their bits, which is exact and knows no locale. */
static void generate_constant(text *source, const instruction *is)
{
    if (is->type == VXG_F32)
        text_printf(source, "__int_as_float((int)%" PRIu32 "u)", (uint32_t)is->constant.i32);
    else if (is->type == VXG_F64)
        text_printf(source, "__longlong_as_double((long long)%" PRIu64 "ull)", is->constant.u64);
    else
        text_printf(source, "(%s)%" PRIu64 "ull", cuda_type_name(is->type), is->constant.u64);
}

static void generate_operation(text *source, const program *run, const instruction *is)
{
    vxg_type type = run->steps.items[is->operands[0]].is.type;
    vxg_type wrapping = type == VXG_I32 ? VXG_U32 : type == VXG_I64 ? VXG_U64 : type;
    text_printf(source, "0; { typedef %s T; [[maybe_unused]] typedef %s U;", cuda_type_name(type),
                cuda_type_name(wrapping));
    for (int i = 0; i < operand_count(is->code); i++)
        text_printf(source, " const T %c = v%d;", "xyz"[i], is -> operands[i]);
}

static int given_before(const program *run, int end)
{
    int count = 0;
    for (int number = 0; number < end; number++)
        count += run->steps.items[number].is.code == OP_GIVEN;
    return count;
}

static void generate_value(text *source, const program *run, int number)
{
    const instruction *is = &run->steps.items[number].is;
    const int *operands = is->operands;
    const char *type = cuda_type_name(is->type);
    int components = is->code == OP_LOAD ? run->images.items[is->source].components : 0;
    text_printf(source, "            %s v%d = ", type, number);
    if (is->code == OP_CONSTANT) {
        generate_constant(source, is);
    } else if (is->code == OP_CONVERT) {
        text_printf(source, "vxg_convert<%s>(v%d)", type, operands[0]);
    } else if (is->code == OP_SELECT) {
        text_printf(source, "v%d ? v%d : v%d", operands[0], operands[1], operands[2]);
    } else if (components > MOST_COMPONENTS_READ_AT_ONCE) {
        text_printf(source, "image%d[(item + i) * %d + %d]", is->source, components, is->element);
    } else if (is->code == OP_LOAD) {
        text_printf(source, "in%d[i * %d + %d]", is->source, components, is->element);
    } else if (is->code == OP_GIVEN) {
        text_printf(source, "given.at(i, %d)", given_before(run, number));
    } else if (is->code == OP_INDEX) {
        text_printf(source, "given.index(i, %d)", is->element);
    } else {
        generate_operation(source, run, is);
        text_printf(source, " v%d = %s; }", number, operations[is->code].formula);
    }
    text_add(source, ";\n");
}

static bool has_f32_norm(const program *run)
{
    for (int number = 0; number < run->steps.count; number++) {
        const program_step *one = &run->steps.items[number];
        if (one->is.code == OP_NORM && one->is.type == VXG_F32 && !one->is_uniform)
            return true;
    }
    return false;
}

static void generate_compute(text *source, const program *run)
{
    text_add(source, "    template <int N, class Given> VXG_INLINE\n"
                     "    void compute(int64_t item, const Given &given, result_type *values) "
                     "const\n    {\n");
    for (int image = 0; image < run->images.count; image++) {
        const item_layout *layout = &run->images.items[image];
        int count = layout->components;
        if (count <= MOST_COMPONENTS_READ_AT_ONCE)
            text_printf(source,
                        "        %s in%d[N * %d];\n"
                        "        vxg_read<N * %d, aligned>(image%d + item * %d, in%d);\n",
                        cuda_type_name(layout->type), image, count, count, image, count, image);
    }
    for (int number = 0; number < run->steps.count; number++) {
        const program_step *one = &run->steps.items[number];
        if (one->is_measured && one->slot >= 0)
            text_printf(source, "        const auto v%d = __ldg((const %s *)(measured + %d));\n",
                        number, cuda_type_name(one->is.type), one->slot);
    }
    bool has_norms = has_f32_norm(run);
    text_add(source, has_norms ? "        vxg_with_norms([&](auto vxg_norm) {\n" : "");
    text_add(source, "#pragma unroll\n        for (int i = 0; i < N; i++) {\n");
    for (int number = 0; number < run->steps.count; number++) {
        const program_step *one = &run->steps.items[number];
        if (one->is.code == OP_STORE)
            text_printf(source, "            values[i * result_components + %d] = v%d;\n",
                        one->is.element, one->is.operands[0]);
        else if (!one->is_uniform || (one->slot >= 0 && is_literal(&one->is)))
            generate_value(source, run, number);
    }
    text_add(source, has_norms ? "        }});\n    }\n" : "        }\n    }\n");
}

static void generate_gather(text *source, const program *run)
{
    text_printf(source,
                "    static constexpr int given_count = %d;\n"
                "    template <class Image, class T> VXG_INLINE\n"
                "    static void gather(const Image &image, T *given)\n    {\n",
                given_before(run, run->steps.count));
    for (int number = 0, count = 0; number < run->steps.count; number++) {
        const instruction *is = &run->steps.items[number].is;
        if (is->code == OP_GIVEN)
            text_printf(source, "        image.template load<%d, %d, %d, %d, %d>(given[%d]);\n",
                        is->offset[0], is->offset[1], is->offset[2], is->offset[3], is->element,
                        count++);
    }
    text_add(source, "    }\n");
}

static void generate_prefetch(text *source, const program *run)
{
    text_add(source, "    VXG_INLINE void prefetch(int64_t item) const\n    {\n");
    for (int image = 0; image < run->images.count; image++)
        text_printf(source, "        vxg_prefetch(image%d + item * %d);\n", image,
                    run->images.items[image].components);
    text_add(source, "    }\n");
}

void generate_program(text *source, const program *run, int number, bool aligned)
{
    text_printf(source,
                "struct vxg_program%d {\n"
                "    typedef %s result_type;\n"
                "    static constexpr int result_components = %d;\n"
                "    static constexpr bool aligned = %d, reads_one_image = %d;\n",
                number, cuda_type_name(run->result.type), run->result.components, aligned,
                run->images.count == 1 && run->images.items->components == 1);
    generate_fields(source, run);
    generate_gather(source, run);
    generate_prefetch(source, run);
    generate_compute(source, run);
    text_add(source, "};\n");
}

bool step_is_given(const program *run, int number)
{
    const program_step *steps = run->steps.items;
    if (steps[number].is_measured)
        return steps[number].is.code == OP_PARAMETER;
    for (int user = number + 1; steps[number].is_uniform && user < run->steps.count; user++)
        for (int i = 0; steps[user].is_measured && i < operand_count(steps[user].is.code); i++)
            if (steps[user].is.operands[i] == number)
                return true;
    return false;
}

void generate_measured_steps(text *source, const program *run)
{
    const program_step *steps = run->steps.items;
    text_add(source, "struct vxg_known {\n");
    for (int number = 0; number < run->steps.count; number++)
        if (step_is_given(run, number))
            text_printf(source, "    alignas(8) %s v%d;\n",
                        steps[number].is_measured ? "const double *"
                                                  : cuda_type_name(steps[number].is.type),
                        number);
    text_add(source,
             "};\n__global__ void measured_steps(const vxg_known &known, uint64_t *to)\n{\n");
    for (int number = 0; number < run->steps.count; number++) {
        const program_step *one = &steps[number];
        const char *type = cuda_type_name(one->is.type);
        if (step_is_given(run, number))
            text_printf(source, "    const %s v%d = vxg_convert<%s>(%sknown.v%d);\n", type, number,
                        type, one->is_measured ? "*" : "", number);
        else if (one->is_measured)
            generate_value(source, run, number);
        if (one->is_measured && one->slot >= 0)
            text_printf(source, "    *(%s *)(to + %d) = v%d;\n", type, one->slot, number);
    }
    text_add(source, "}\n");
}
