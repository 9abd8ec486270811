package io.cacheport.value;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import inet.ipaddr.AddressStringParameters.RangeParameters;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Reads IPv4 and IPv6 addresses and networks into their one canonical text. No name is ever resolved. */
public final class Addresses {
    private static final int LONGEST = 100;
    private static final int MAPPED_BITS = 96;

    /** Refuses {@code 10.1}, {@code 0x7f000001} or {@code 010.0.0.1}, which programs read in different ways. */
    private static final IPAddressStringParameters STRICT = strict();

    private Addresses() {}

    private static IPAddressStringParameters strict() {
        IPAddressStringParameters.Builder builder = new IPAddressStringParameters.Builder()
                .allowEmpty(false)
                .allowAll(false)
                .allowSingleSegment(false)
                .allowPrefixOnly(false)
                .allow_inet_aton(false)
                .setRangeOptions(RangeParameters.NO_RANGE);
        builder.getIPv4AddressParametersBuilder().allowLeadingZeros(false).allowBinary(false);
        builder.getIPv6AddressParametersBuilder()
                .allowZone(false)
                .allowBase85(false)
                .allowBinary(false);
        return builder.toParams();
    }

    /**
     * Returns the text to store. An IPv4 address that a socket shows as {@code ::ffff:10.0.0.1} is that IPv4 address.
     *
     * @throws ValueException if the text is not an address or network
     */
    public static String read(String text) {
        IPAddressString given = new IPAddressString(text.length() > LONGEST ? "" : text.strip(), STRICT);
        IPAddress address = given.getHostAddress();
        if (address == null || (text.contains("/") && given.getNetworkPrefixLength() == null)) {
            throw ValueException.expected(
                    "an address such as 192.0.2.7 or 2001:db8::7, or a network such as 192.0.2.0/24", text);
        }
        int bits = requireNonNullElse(given.getNetworkPrefixLength(), address.getBitCount());
        if (address.isIPv6() && address.toIPv6().isIPv4Mapped() && bits >= MAPPED_BITS) {
            address = address.toIPv6().getEmbeddedIPv4Address();
            bits -= MAPPED_BITS;
        }
        if (!start(address, bits).equals(address)) {
            throw ValueException.invalid("is " + Words.quote(text) + ", which could be the address "
                    + address.toCanonicalString() + " or the network " + text(address, bits) + "; give one of them");
        }
        return text(address, bits);
    }

    private static IPAddress start(IPAddress address, int bits) {
        return bits == address.getBitCount()
                ? address
                : address.toPrefixBlock(bits).getLower().withoutPrefixLength();
    }

    private static String text(IPAddress address, int bits) {
        return start(address, bits).toCanonicalString() + (bits == address.getBitCount() ? "" : "/" + bits);
    }

    private static IPAddress host(String stored) {
        return new IPAddressString(stored, STRICT).getHostAddress();
    }

    /** Returns how many leading bits a stored network fixes. An address fixes all. */
    public static int bits(String stored) {
        int slash = stored.indexOf('/');
        return slash >= 0 ? Integer.parseInt(stored, slash + 1, stored.length(), 10) : stored.contains(":") ? 128 : 32;
    }

    /** Returns a function from a prefix length to the network of that length that holds a stored address or network. */
    public static IntFunction<String> networksOf(String stored) {
        IPAddress address = host(stored);
        return bits -> text(address, bits);
    }

    /** Compares stored text by value: IPv4 first, and a network before what it holds. */
    public static int compare(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
        String first = new String(a, aFrom, aTo - aFrom, US_ASCII);
        String second = new String(b, bFrom, bTo - bFrom, US_ASCII);
        int order = Boolean.compare(first.contains(":"), second.contains(":"));
        if (order == 0) {
            order = first.contains(":")
                    ? Arrays.compareUnsigned(
                            host(first).getBytes(), host(second).getBytes())
                    : Long.compare(number(first), number(second));
        }
        return order != 0 ? order : bits(first) - bits(second);
    }

    /** Sorting compares each address twenty times, which is too often to have the library parse it. */
    private static long number(String ipv4) {
        long groups = 0;
        int group = 0;
        for (int at = 0; at < ipv4.length() && ipv4.charAt(at) != '/'; at++) {
            char c = ipv4.charAt(at);
            groups = c == '.' ? groups << 8 | group : groups;
            group = c == '.' ? 0 : group * 10 + c - '0';
        }
        return groups << 8 | group;
    }
}
