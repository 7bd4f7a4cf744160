#include "server/crypto.hpp"

#include "core/security/password_hash.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <stdexcept>

namespace orchard::server {
namespace {

/// OpenSSL must not free itself at exit, while an embedded queue manager may still be using it.
void startOpenSsl() {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
}

} // namespace

std::string randomBytes(std::size_t count) {
    startOpenSsl();
    std::string bytes(count, '\0');
    if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) != 1) {
        throw std::runtime_error("OpenSSL has no random numbers");
    }
    return bytes;
}

std::string deriveKey(std::string_view secret, std::string_view salt, int rounds) {
    startOpenSsl();
    std::string key(core::PasswordHash::digestSize, '\0');
    if (PKCS5_PBKDF2_HMAC(secret.data(), static_cast<int>(secret.size()),
                          reinterpret_cast<const unsigned char*>(salt.data()), static_cast<int>(salt.size()), rounds,
                          EVP_sha256(), static_cast<int>(key.size()),
                          reinterpret_cast<unsigned char*>(key.data())) != 1) {
        throw std::runtime_error("OpenSSL cannot compute a password hash");
    }
    return key;
}

bool areEqualSecrets(std::string_view left, std::string_view right) {
    return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

} // namespace orchard::server
