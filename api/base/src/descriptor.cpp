#include <api/descriptor.hpp>

#include <unistd.h>

namespace orchard::api {

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        ::close(number_);
    }
}

} // namespace orchard::api
