// A client's address, for logs.
#pragma once

typedef struct Peer {
    char text[56];
} Peer;
