package io.cacheport.documents;

import java.util.stream.Stream;

/** What a document was saved as, and so comes back as. */
enum Form {
    /** A string, stored as UTF-8. */
    TEXT(0),
    BYTES(1),
    /** Java objects, stored by {@link StoredObjects}. */
    OBJECTS(2);

    /** Stands for it in a stored head, and so never changes. */
    final int tag;

    Form(int tag) {
        this.tag = tag;
    }

    static Form tagged(int tag) {
        return Stream.of(values()).filter(form -> form.tag == tag).findAny().orElseThrow();
    }
}
