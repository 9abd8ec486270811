package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Command;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.CopyScope;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.concurrent.ThreadLocalRandom;

/** Fetches an image of a shard, a piece at a time. It throws {@link StoreException} if the shard moves meanwhile. */
public final class ImagePieces implements Iterator<byte[]> {
    private final Transport shard;
    private final long name = ThreadLocalRandom.current().nextLong();
    private Response.Piece last;
    private int next;

    public ImagePieces(Transport shard, CopyScope scope) {
        this.shard = shard;
        this.last = fetch(shard, new CopyCommand.TakeImage(name, scope));
    }

    private static Response.Piece fetch(Transport shard, Command command) {
        if (shard.send(new Call(command)) instanceof Response.Piece piece) {
            return piece;
        }
        throw new StoreException(StoreException.Kind.UNAVAILABLE, "A shard has moved while it was being copied");
    }

    /** Returns the position that the image is of. */
    public Position position() {
        return last.position();
    }

    @Override
    public boolean hasNext() {
        return last.hasMore();
    }

    @Override
    public byte[] next() {
        last = fetch(shard, new CopyCommand.ReadPiece(name, next++));
        return last.bytes();
    }

    /** Returns the pieces end to end. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer
    DataInput asInput() {
        return new DataInputStream(new BufferedInputStream(new SequenceInputStream(new Enumeration<InputStream>() {
            @Override
            public boolean hasMoreElements() {
                return hasNext();
            }

            @Override
            public InputStream nextElement() {
                return new ByteArrayInputStream(next());
            }
        })));
    }
}
