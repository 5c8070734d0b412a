#include "sim/describe.h"

#include "sim/state.h"
#include "world/persist.h"

void describe_settings(MapBuilder *state, const Sim *sim) {
    WorldSettings settings = world_settings(sim->world);
    output_real(builder_key(state, "rate"), settings.rate);
    output_vec(builder_key(state, "gravity"), settings.gravity);
    output_uint(builder_key(state, "substeps"), settings.substeps);
    output_bool(builder_key(state, "sleep"), settings.sleep);
    output_uint(builder_key(state, "seed"), sim->game.seed);
    output_uint(builder_key(state, "ids_issued"), sim->game.ids_issued);
}

void describe_world(MapBuilder *state, World *world) {
    size_t count = world_sprite_count(world);
    const Slot *slots = count > 0 ? world_slots_by_id(world) : NULL;
    Output *out = builder_key(state, "sprites");
    output_array(out, count);
    for (size_t i = 0; slots && i < count; i++) {
        Sprite sprite = world_sprite(world, slots[i]);
        sprite_write(out, &sprite);
    }
    U32Array ids = {0};
    out->failed |= (count > 0 && !slots) || !world_joint_ids(world, out->heap, &ids);
    output_array(builder_key(state, "joints"), ids.count);
    for (size_t i = 0; i < ids.count; i++)
        joint_write(out, world_joint(world, ids.items[i]));
    array_free(&ids);
}

typedef struct PairWriter {
    Output *out;
    size_t count;
} PairWriter;

static bool write_if_touching(void *context, const StoredContact *contact) {
    PairWriter *writer = context;
    if (contact->touching) {
        output_array(writer->out, 2);
        output_uint(writer->out, contact->a);
        output_uint(writer->out, contact->b);
        writer->count++;
    }
    return true;
}

static bool skip_manifold(void *context __attribute__((unused)),
                          const StoredManifold *manifold __attribute__((unused))) {
    return true;
}

void describe_touching(MapBuilder *state, const World *world) {
    PairWriter writer = {builder_key(state, "touching"), 0};
    size_t list = output_open_array(writer.out);
    world_visit_stored(world, write_if_touching, skip_manifold, &writer);
    output_close(writer.out, list, writer.count);
}

const char *sim_timer_name(const Sim *sim, size_t index) {
    return sim->schedule.timers.items[index].set->name;
}

void describe_timer(Output *out, const Sim *sim, size_t index) {
    const Timer *timer = &sim->schedule.timers.items[index];
    command_write_with(out, timer->set, 2);
    output_string(out, "started");
    output_uint(out, timer->started);
    output_string(out, "fired");
    output_uint(out, timer->fired);
}

void describe_waiting(Output *out, Sim *sim) {
    WaitingCalls *waiting = &sim->schedule.waiting;
    waiting_sort(waiting);
    output_array(out, waiting->all.count);
    for (size_t i = 0; i < waiting->all.count; i++) {
        output_array(out, 2);
        output_string(out, command_method(waiting->all.items[i].command->kind));
        command_write(out, waiting->all.items[i].command);
    }
}

void describe_schedule(MapBuilder *state, Sim *sim) {
    output_array(builder_key(state, "timers"), sim_timer_count(sim));
    for (size_t i = 0; i < sim_timer_count(sim); i++)
        describe_timer(state->out, sim, i);
    describe_waiting(builder_key(state, "waiting"), sim);
}
