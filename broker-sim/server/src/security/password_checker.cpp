#include "security/password_checker.hpp"

#include "server/crypto.hpp"
#include "server/passwords.hpp"

#include <api/quiet_thread.hpp>

namespace orchard::server {
namespace {

using core::PasswordHash;

constexpr std::size_t mostWaiting = 64;

bool isRightPassword(const std::string& storedHash, std::string_view password) {
    const std::optional<PasswordHash> hash = PasswordHash::parse(storedHash);
    try {
        return isPasswordOf(hash.value_or(PasswordHash{.salt = std::string(PasswordHash::saltSize, '\0')}), password);
    } catch (const std::runtime_error&) {
        return false;
    }
}

} // namespace

PasswordChecker::~PasswordChecker() {
    if (thread_.joinable()) {
        queue_.lock()->isStopping = true;
        changed_.notify_one();
        thread_.join();
    }
}

bool PasswordChecker::check(const wire::Credentials& credentials, const std::string& hash,
                            std::function<void(bool)> then) {
    if (!thread_.joinable()) {
        secret_ = randomBytes(PasswordHash::digestSize);
        thread_ = api::startQuietThread("orchard-logins", [this] { work(); });
    }
    std::string parts;
    wire::Writer writer(parts, wire::nativeOrder);
    for (const std::string& part : {credentials.user, credentials.password, hash}) {
        writer.counted(part);
    }
    const std::string fingerprint = deriveKey(secret_, parts, 1);
    if (const auto known = lastRight_.find(credentials.user);
        known != lastRight_.end() && areEqualSecrets(known->second, fingerprint)) {
        then(true);
        return true;
    }
    if (!waiting_.contains(fingerprint)) {
        if (waiting_.size() >= mostWaiting) {
            return false;
        }
        queue_.lock()->tasks.push_back({fingerprint, credentials, hash});
        changed_.notify_one();
    }
    waiting_[fingerprint].push_back(std::move(then));
    return true;
}

void PasswordChecker::work() {
    for (auto queue = queue_.lock();; queue.lock()) {
        changed_.wait(queue, [&queue] { return queue->isStopping || !queue->tasks.empty(); });
        if (queue->isStopping) {
            return;
        }
        const Task task = std::move(queue->tasks.front());
        queue->tasks.pop_front();
        queue.unlock();
        const bool isRight = isRightPassword(task.hash, task.credentials.password);
        loop_.post([this, user = task.credentials.user, fingerprint = task.fingerprint, isRight] {
            finish(user, fingerprint, isRight);
        });
    }
}

void PasswordChecker::finish(const std::string& user, const std::string& fingerprint, bool isRight) {
    if (isRight) {
        lastRight_[user] = fingerprint;
    }
    const auto callbacks = waiting_.extract(fingerprint);
    for (const auto& then : callbacks.mapped()) {
        then(isRight);
    }
}

} // namespace orchard::server
