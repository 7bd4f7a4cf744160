#include <common/errors.hpp>

#include <orchard/jms/exceptions.hpp>

namespace orchard::common {

std::exception_ptr failure(Reason reason, const std::string& text, std::exception_ptr cause) {
    const auto as = [&]<class Kind>() {
        return std::make_exception_ptr(
            Kind(fmt::format("{} ({})", text, wire::describe(reason)), static_cast<int>(reason), std::move(cause)));
    };
    switch (reason) {
    case Reason::NotAuthorized:
    case Reason::IdentityMismatch:
        return as.operator()<jms::JMSSecurityException>();
    case Reason::AdminTopicStringError:
    case Reason::AliasBaseQTypeError:
    case Reason::InvalidDestination:
    case Reason::NoSubscription:
    case Reason::ObjectChanged:
    case Reason::ObjectNameError:
    case Reason::QDeleted:
    case Reason::QTypeError:
    case Reason::TopicStringError:
    case Reason::UnknownAliasBaseQ:
    case Reason::UnknownObjectName:
    case Reason::UnknownRemoteQMgr:
        return as.operator()<jms::InvalidDestinationException>();
    case Reason::SelectorSyntaxError:
        return as.operator()<jms::InvalidSelectorException>();
    case Reason::BackedOut:
        return as.operator()<jms::TransactionRolledBackException>();
    case Reason::HandleNotAvailable:
    case Reason::QFull:
    case Reason::QSpaceNotAvailable:
    case Reason::ResourceProblem:
    case Reason::StorageNotAvailable:
    case Reason::SyncpointLimitReached:
        return as.operator()<jms::ResourceAllocationException>();
    default:
        return as.operator()<jms::JMSException>();
    }
}

} // namespace orchard::common
