#include "expression/formula.h"

#include "core/error.h"
#include "core/text.h"
#include "expression/arithmetic.h"
#include "expression/parser.h"

#include <voxgraft/view.h>

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 1 << 14, MOST_PASSED_CONSTANTS = 32 };

static bool is_about_vectors(const formula *self, word name)
{
    static const char *const names[] = {"sum",        "sum_axes",    "per_axis", "spacing", "size",
                                        "components", "to_physical", "norm",     "complex", "conj"};
    int parameter = find_parameter(self, name);
    if (parameter >= 0)
        return self->parameters[parameter].flags & (VXG_PER_AXIS | VXG_LIST);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (word_is(name, names[i]))
            return true;
    return false;
}

/* These two traits decide how the text is read, so they are found from its words alone. */
static void scan(const formula *self, formula_traits *traits)
{
    bool has_first = self->input_count > 0 && self->inputs[0];
    traits->per_sample = !strchr(self->text, '[');
    for (const char *at = self->text; *at;) {
        word name = {at, identifier_length(at)};
        at += name.length ? name.length : 1;
        if (!name.length)
            continue;
        bool is_neighbour = find_input(name) == 0 && at[strspn(at, " \t\r\n")] == '(';
        bool is_index = word_is(name, "index") && find_parameter(self, name) < 0;
        traits->is_stencil |= has_first && (is_neighbour || is_index);
        traits->per_sample &= !traits->is_stencil && !is_about_vectors(self, name);
    }
    for (int input = 0; input < self->input_count; input++)
        if (self->inputs[input])
            traits->per_sample &=
                self->inputs[input]->components == self->output->components &&
                !(self->takes_complex && self->inputs[input]->kind == VXG_KIND_COMPLEX);
}

static vxg_type real_type(const formula *self, bool is_stencil)
{
    bool fits_f32 = is_stencil || self->output->type == VXG_F32;
    for (int input = 0; input < self->input_count; input++) {
        const vxg_info *info = self->inputs[input];
        if (info && is_stencil)
            fits_f32 &= vxg_stencil_type(info->type, self->output->type) == VXG_F32;
        else if (info)
            fits_f32 &= info->type == VXG_F32;
    }
    return fits_f32 ? VXG_F32 : VXG_F64;
}

/* The caller frees the parser's lists. */
static term read_formula(parser *reader, const formula *self, const formula_traits *traits,
                         const formula_use *use)
{
    *reader = (parser){.formula = self, .use = use, .program = use->into, .at = self->text};
    reader->is_stencil = traits->is_stencil;
    reader->real = real_type(self, traits->is_stencil);
    reader->axis = -1;
    return parse_statements(reader);
}

static int result_step(parser *reader, term result, int component)
{
    int value = term_get(reader, result, component);
    value = arithmetic_cast(reader->program, value, reader->formula->output->type);
    return program_spread(reader->program, value);
}

static void free_parser(parser *reader)
{
    free(reader->elements.items);
    free(reader->variables.items);
}

vxg_status formula_lower(const formula *self, const formula_traits *traits, const formula_use *use,
                         int *results)
{
    parser reader;
    use->into->constant_source = traits->passes_constants ? use->number + 1 : 0;
    term result = read_formula(&reader, self, traits, use);
    for (int i = 0; i < (use->per_sample ? 1 : traits->components); i++)
        results[i] = result_step(&reader, result, i);
    free_parser(&reader);
    return use->into->status;
}

typedef struct trial {
    const formula *formula;
    program program;
} trial;

static int load_input(void *data, int input, int component)
{
    trial *self = data;
    instruction load = {.code = OP_LOAD, .source = input, .element = component};
    load.type = self->formula->inputs[input]->type;
    return program_add(&self->program, load);
}

/* Then the numbers in the formula may be the user's, and change from call to call. */
static bool has_text_parameter(const formula *self)
{
    bool has = false;
    for (const vxg_parameter *each = self->parameters; each && each->name; each++)
        has |= each->kind == VXG_TEXT;
    return has;
}

static void measure(const formula *self, const program *tried, formula_traits *traits)
{
    int constants = 0;
    traits->weight = tried->steps.count;
    for (int number = 0; number < tried->steps.count; number++) {
        const program_step *one = &tried->steps.items[number];
        if (one->is_uniform && one->slot >= 0)
            ++*(one->is.code == OP_CONSTANT ? &constants : &traits->arguments);
        for (int axis = 0; axis < VXG_AXES; axis++)
            if (abs(one->is.offset[axis]) > traits->radius[axis])
                traits->radius[axis] = abs(one->is.offset[axis]);
    }
    traits->passes_constants = constants <= MOST_PASSED_CONSTANTS && has_text_parameter(self);
    traits->arguments += traits->passes_constants ? constants : 0;
}

vxg_status formula_analyse(const formula *self, formula_traits *traits)
{
    if (strlen(self->text) > LONGEST_TEXT)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the expression has over %d characters", LONGEST_TEXT);
    *traits = (formula_traits){.arguments = self->input_count};
    scan(self, traits);

    trial attempt = {.formula = self};
    formula_use use = {&attempt.program, 0, traits->per_sample, load_input, &attempt};
    parser reader;
    term result = read_formula(&reader, self, traits, &use);
    for (int i = 0; i < result.count; i++) {
        instruction store = {.code = OP_STORE, .element = i};
        store.operands[0] = result_step(&reader, result, i);
        program_add(&attempt.program, store);
    }
    free_parser(&reader);
    vxg_status status = program_finish(&attempt.program);
    measure(self, &attempt.program, traits);
    program_free(&attempt.program);
    traits->is_complex = result.is_complex;
    traits->components = traits->per_sample ? self->output->components : result.count;
    return status;
}
