#include <orchard/jms/exceptions.hpp>

namespace orchard::jms {

JMSException::JMSException(const std::string& description, int reason, std::exception_ptr cause, std::string errorCode)
    : std::runtime_error{description}, reason_{reason}, cause_{std::move(cause)},
      errorCode_{errorCode.empty() ? nullptr : std::make_shared<const std::string>(std::move(errorCode))} {}

std::string JMSException::getErrorCode() const {
    if (errorCode_) {
        return *errorCode_;
    }
    return reason_ == 0 ? std::string{} : std::to_string(reason_);
}

} // namespace orchard::jms
