// Copies a piece of a kernel's parameter to memory, when the whole is too large to pass.

struct StashedPiece {
    unsigned long long* destination;
    unsigned long long words[500];
};

extern "C" __global__ void stash(const __grid_constant__ StashedPiece piece) {
    piece.destination[threadIdx.x] = piece.words[threadIdx.x];
}
