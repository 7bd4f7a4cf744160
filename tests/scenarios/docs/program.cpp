// A whole program of the manual. The build names its block.
#include EXAMPLE
