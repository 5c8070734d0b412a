// All the workers' metrics, added up, in Prometheus's text format.
#pragma once

#include "net/server_state.h"

void metrics_page_write(Output *page, const ServerState *shared);
