package io.cacheport.shard;

/**
 * How the loading of a shard from its table's source stands. Times are milliseconds, or 0 for never.
 *
 * @param loadedAt when it was last loaded, unless it has been cleared or has gained a field since
 * @param triedAt when a load last ended, well or badly
 * @param checksum that of the file that was last loaded, or 0
 * @param error why the last one failed, in words that show nothing of the source's URI; or empty
 * @param detail more of why, which may show it
 */
public record SourceState(long loadedAt, long triedAt, long checksum, String error, String detail) {
    /** Of a shard that has not been loaded. */
    public static final SourceState NONE = new SourceState(0, 0, 0, "", "");

    static final Codec<SourceState> CODEC = Codec.of(
            (out, state) -> {
                out.writeLong(state.loadedAt);
                out.writeLong(state.triedAt);
                out.writeLong(state.checksum);
                Codec.TEXT.write(out, state.error);
                Codec.TEXT.write(out, state.detail);
            },
            in -> new SourceState(
                    in.readLong(), in.readLong(), in.readLong(), Codec.TEXT.read(in), Codec.TEXT.read(in)));

    /** Returns the state of a table that has this shard first, and another. It is loaded only if both are. */
    public SourceState and(SourceState later) {
        return new SourceState(Math.min(loadedAt, later.loadedAt), triedAt, checksum, error, detail);
    }
}
