// What dynamics/ uses of a world: its state, and the operations that a tick is made of.
#pragma once

#include "world/broad_phase/broad_phase.h"
#include "world/broad_phase/broad_phase_query.h"
#include "world/broad_phase/pairs.h"
#include "world/contacts/collide.h"
#include "world/contacts/contact_refresh.h"
#include "world/contacts/contacts.h"
#include "world/contacts/manifold_find.h"
#include "world/contacts/pair_sweep.h"
#include "world/query/report.h"
#include "world/shrink.h"
#include "world/state.h"
#include "world/store/joints.h"
#include "world/store/moves.h"
#include "world/store/sprites.h"
#include "world/world.h"
