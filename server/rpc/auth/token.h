// Reads rights from a token. The core calls this only through its settings, so that a host without
// a secret links neither JSON nor cryptography.
#pragma once

#include "rpc/auth/rights.h"

TokenReader rights_from_token;
