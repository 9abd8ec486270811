package io.cacheport.camel;

/** The options of a document cache's endpoint that one message may also give. An option's {@code toString} is its name. */
public enum DocumentOption {
    /** The document's key, or a pattern of keys. */
    KEY(CacheConstants.KEY),
    /** On save: the part of the body to keep. */
    PARSE_ONLY(CacheConstants.PARSE_ONLY),
    /** On save: the most items in one chunk. */
    CHUNK_SIZE(CacheConstants.CHUNK_SIZE),
    /** On save: whether HTTP may read the document. */
    READ_FROM_API(CacheConstants.READ_FROM_API),
    /** On read and delete: whether the key is a pattern. */
    LOOKUP_TYPE(CacheConstants.LOOKUP_TYPE);

    private final String header;

    DocumentOption(String header) {
        this.header = header;
    }

    /** Returns the Camel header that gives it. */
    public String header() {
        return header;
    }

    /** Returns the JMS property that gives it. */
    public String property() {
        return MessageOption.propertyOf(header);
    }

    @Override
    public String toString() {
        return MessageOption.nameOf(header);
    }
}
