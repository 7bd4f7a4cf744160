#pragma once

#include "multicast/datagram.hpp"

#include <map>
#include <memory>

/// Datagrams are encrypted and authenticated with AES-256-GCM. Each sender has a key of its own, derived from the
/// zone's and its random id, and counts its datagrams for nonces. That key is shared, so where it must not let a
/// subscriber publish, publishers also sign each datagram. Failures of OpenSSL throw std::runtime_error.
namespace orchard::multicast {

/// The envelope and the tag.
constexpr std::size_t sealOverhead = 52;
constexpr std::size_t signatureSize = 64;

/// From the system's secure random generator.
std::uint64_t randomNumber();
/// 32 bytes, by HMAC-SHA-256.
std::string deriveKey(std::string_view secret, std::string_view purpose);
/// The public half of an Ed25519 key, which is any 32 secret bytes.
std::string verifyingKeyOf(std::string_view signingKey);
/// An id for a key that does not reveal it.
std::uint64_t idOfKey(std::string_view key);
/// The id of the key under which bytes claim to be sealed. Empty if they are not in this format.
std::optional<std::uint64_t> claimedKey(std::string_view bytes);

class Cipher;
class SignatureKey;

class Sealer {
public:
    /// Signs too, if there is a signing key.
    explicit Sealer(std::string_view key, std::string_view signingKey = {});
    ~Sealer();

    const SenderId& id() const { return id_; }
    std::size_t overhead() const { return sealOverhead + (signer_ ? signatureSize : 0); }
    /// The result lasts until the next call.
    std::string_view seal(const Datagram& datagram);

private:
    std::uint64_t keyId_;
    SenderId id_;
    std::uint64_t count_ = 0;
    std::unique_ptr<Cipher> cipher_;
    std::unique_ptr<SignatureKey> signer_;
    std::string sealed_;
};

class Opener {
public:
    struct Opened {
        SenderId sender;
        Datagram datagram;
    };

    /// With a verifying key it opens only what is signed, and without one only what is not.
    explicit Opener(std::string key, std::string_view verifyingKey = {});
    ~Opener();

    /// Decrypts in place. Empty for what is forged or damaged, or has come before.
    std::optional<Opened> open(char* bytes, std::size_t size);

private:
    struct Sender {
        std::unique_ptr<Cipher> cipher;
        std::uint64_t highest = 0;
        /// Bit n stands for the count `highest - n`.
        std::uint64_t seen = 0;
        std::uint64_t lastUse = 0;
    };

    bool authenticate(Cipher& cipher, char* bytes, std::size_t size);

    std::string key_;
    std::unique_ptr<SignatureKey> verifier_;
    std::map<SenderId, Sender> senders_;
    std::uint64_t uses_ = 0;
};

} // namespace orchard::multicast
