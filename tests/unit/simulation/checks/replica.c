#include "simulation/checks/replica.h"

#include "codec/contact_codec.h"
#include "simulation/checks/oracle.h"
#include "simulation/faults/subprocess.h"

#include <inttypes.h>

static uint32_t checked_id(double id) {
    require(id >= 1 && id < ID_BOUND, "nobody made sprite %g", id);
    return (uint32_t)id;
}

static SpriteState *known_sprite(Replica *replica, uint32_t id) {
    require(replica->present >> id & 1, "sprite %u is told of, but never came whole", id);
    return &replica->sprites[id];
}

static void take_field(SpriteState *state, int field, const Value *value) {
    static const int places[] = {[SPRITE_FIELD_POS] = 0,
                                 [SPRITE_FIELD_ANGLE] = 2,
                                 [SPRITE_FIELD_VEL] = 3,
                                 [SPRITE_FIELD_SPIN] = 5};
    if (!(FIELD_BIT(field) & SPRITE_MOTION_FIELDS)) {
        state->digests[field] = value_is_false(value) ? 0 : digest_of(value);
        return;
    }
    List numbers = list_of(value).count > 0 ? list_of(value) : (List){value, 1};
    for (uint32_t i = 0; i < numbers.count; i++)
        state->motion[places[field] + i] = number_of(&numbers.items[i]);
}

void replica_take_sprites(Replica *replica, const Value *body) {
    List sprites = list_of(field_of(body, "sprites"));
    for (const Value *sprite = sprites.items; sprites.count-- > 0; sprite++) {
        uint32_t id = checked_id(number_of(field_of(sprite, "id")));
        if (!(replica->present >> id & 1) && !is_nil(field_of(sprite, "shape"))) {
            replica->present |= 1U << id;
            replica->sprites[id] = (SpriteState){0};
        }
        for (uint32_t i = 0; i < sprite->via.map.size; i++) {
            const msgpack_object_kv *pair = &sprite->via.map.ptr[i];
            int field = fields_find(&sprite_table, text_of(&pair->key));
            require(field >= 0, "a sprite has an unknown field");
            take_field(known_sprite(replica, id), field, &pair->val);
        }
    }
}

static void drop_sprites(Replica *replica, List ids) {
    for (uint32_t i = 0; i < ids.count; i++) {
        uint32_t id = checked_id(number_of(&ids.items[i]));
        known_sprite(replica, id);
        replica->present &= ~(1U << id);
    }
}

static void take_sprites_event(Replica *replica, const Value *event) {
    replica_take_sprites(replica, event);
    drop_sprites(replica, list_of(field_of(event, "gone")));
    drop_sprites(replica, list_of(field_of(event, "removed")));
    Bytes packed = text_of(field_of(event, "packed"));
    struct {
        uint32_t id;
        float motion[MOTION_NUMBERS];
    } record;
    for (size_t at = 0; at < packed.size; at += sizeof record) {
        memcpy(&record, packed.start + at, sizeof record);
        for (int i = 0; i < MOTION_NUMBERS; i++)
            known_sprite(replica, checked_id(record.id))->motion[i] = record.motion[i];
    }
}

const char *sprite_state_difference(const SpriteState *a, const SpriteState *b, bool is_packed) {
    for (int i = 0; i < MOTION_NUMBERS; i++)
        if (is_packed ? (float)a->motion[i] != (float)b->motion[i] : a->motion[i] != b->motion[i])
            return "motion";
    for (int field = 0; field < SPRITE_FIELD_COUNT; field++)
        if (a->digests[field] != b->digests[field])
            return sprite_table.rows[field].name;
    return NULL;
}

// Of an event's contacts, plain or packed. False past the last.
static bool read_contact(const Value *event, size_t number, Change *contact) {
    Bytes packed = text_of(field_of(event, "packed"));
    List plain = list_of(field_of(event, "contacts"));
    if (number < plain.count) {
        const Value *item = &plain.items[number];
        int phase;
        require(value_choice(field_of(item, "phase"), phase_names, &phase, &(Error){0}),
                "a contact has no phase");
        *contact = (Change){(uint64_t)number_of(field_of(item, "tick")),
                            checked_id(number_of(field_of(item, "a"))),
                            checked_id(number_of(field_of(item, "b"))), (uint64_t)phase};
        return true;
    }
    PackedReport record;
    if (number >= packed.size / sizeof record)
        return false;
    memcpy(&record, packed.start + number * sizeof record, sizeof record);
    *contact = (Change){(uint64_t)number_of(field_of(event, "tick")) - record.ticks_ago,
                        checked_id(record.a), checked_id(record.b), record.phase};
    return true;
}

static uint64_t place_in_order(Change contact) {
    return (contact.tick * ID_BOUND + contact.a) * ID_BOUND + contact.b;
}

static void take_contacts_event(Replica *replica, const Value *event, bool is_full) {
    Change last = {0};
    size_t count = 0;
    for (Change contact; read_contact(event, count, &contact); count++, last = contact) {
        require(contact.a < contact.b && place_in_order(last) <= place_in_order(contact),
                "contacts are out of order");
        bool touched = replica->touching[contact.a] >> contact.b & 1;
        bool follows = is_full ? contact.phase == PHASE_STAY && !touched
                               : replica->view_request.lacks_changes ||
                                     touched == (contact.phase != PHASE_BEGIN);
        require(follows, "%" PRIu64 " and %" PRIu64 " %s at tick %" PRIu64 ", but %s in contact",
                contact.a, contact.b, phase_names[contact.phase], contact.tick,
                touched ? "were" : "were not");
        replica->touching[contact.a] &= ~(1U << contact.b);
        replica->touching[contact.a] |= (IdSet)(contact.phase != PHASE_END) << contact.b;
        replica->changes_sum += contact.phase == PHASE_STAY ? 0 : change_digest(contact);
    }
    require(is_full || count > 0, "a contacts event is empty");
}

static void start_afresh(Replica *replica, uint64_t tick, bool is_renewing) {
    // Lagging loses no begin or end, so their sum goes on.
    if (!replica->has_lagged || is_renewing) {
        replica->first_tick = tick;
        replica->changes_sum = 0;
    }
    replica->has_picture = true;
    replica->has_lagged = false;
    replica->present = 0;
    memset(replica->touching, 0, sizeof replica->touching);
}

void replica_take_event(Replica *replica, Topic topic, const Value *event, bool is_renewing) {
    uint64_t tick = (uint64_t)number_of(field_of(event, "tick"));
    bool is_full = !is_nil(field_of(event, "full"));
    require(replica->is_open || (is_full && is_renewing), "an event came for no view");
    if (is_full)
        start_afresh(replica, tick, is_renewing);
    else if (topic_has_picture(topic))
        require(replica->has_picture && !replica->has_lagged, "a full picture was owed");
    // A clock view that lags is told of a pause before it is told of a restore.
    require(is_full || tick >= replica->tick || !topic_has_picture(topic) || topic == TOPIC_CLOCK,
            "a view went back in time");
    require(is_full || topic != TOPIC_LOG || tick == replica->tick + 1, "the log skipped a tick");
    replica->tick = tick;
    if (topic == TOPIC_SPRITES)
        take_sprites_event(replica, event);
    else if (topic == TOPIC_CONTACTS)
        take_contacts_event(replica, event, is_full);
    else if (topic == TOPIC_CLOCK)
        replica->is_paused = !value_is_false(field_of(event, "paused"));
    else
        replica->timers_fired++;
}
