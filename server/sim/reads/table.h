#pragma once

#include "sim/reads/read.h"

// NULL if the method is none of the reads.
ReadFunction *read_find(Bytes method);
