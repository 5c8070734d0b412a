// The `contacts` topic. Each tick, the reports that a view must tell are gathered, and then either
// written into an event or kept in a backlog until the view is next due.
//
// Every `begin` that a subscriber gets is followed by exactly one `end`. A view of a place must
// therefore remember its open pairs: a lasting contact that enters or leaves the place is told as a
// begin or an end, although the world reports neither.
#pragma once

#include "room/packet.h"
#include "room/views/contact_index.h"
#include "room/views/pre_edit_poses.h"
#include "room/walls/sight.h"

typedef ARRAY(uint64_t) PairArray;

typedef struct ContactFeed {
    PairArray open; // with a place or a wall, the pairs that have begun and not ended, in order
    Output backlog; // begins and ends of earlier ticks, encoded
    size_t backlog_count;
    uint64_t backlog_tick; // of the first; until it is sent, a packed record counts ticks from this
} ContactFeed;

// Working space that all the views that one thread runs share.
typedef struct ContactScratch {
    ContactIndex index;
    ReportArray news;
    PairArray open;
} ContactScratch;

// One view at one tick.
typedef struct ContactPass {
    ContactFeed *feed;
    const ViewSpec *spec;
    Region region;
    Sight sight;
    uint64_t tick;
    ContactScratch *scratch;
    const PreEditPoses *pre_edit;
} ContactPass;

void contact_feed_free(ContactFeed *feed);
void contact_scratch_free(ContactScratch *scratch);

// These two fill in the scratch's `news`, and are false if memory runs out.
bool contact_feed_gather_tick(const ContactPass *pass, bool with_stays);
// Gathers the contacts that exist now, and resets the feed to them.
bool contact_feed_gather_current(const ContactPass *pass);

// Whether the backlog cannot wait until the view is due.
bool contact_feed_is_full(const ContactPass *pass);
bool contact_feed_defer(const ContactPass *pass);
// Adds the backlog and the news to the event, and returns how many contacts that makes.
size_t contact_feed_write(const ContactPass *pass, bool with_stays, PacketBuilder *event);
void contact_feed_clear_backlog(ContactFeed *feed);
