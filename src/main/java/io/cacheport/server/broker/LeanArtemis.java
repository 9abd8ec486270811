package io.cacheport.server.broker;

import java.lang.reflect.Field;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.paging.PagingStore;
import org.apache.activemq.artemis.core.paging.PagingStoreFactory;
import org.apache.activemq.artemis.core.paging.cursor.PageCursorProvider;
import org.apache.activemq.artemis.core.paging.cursor.impl.PageCursorProviderImpl;
import org.apache.activemq.artemis.core.paging.impl.PagingStoreFactoryNIO;
import org.apache.activemq.artemis.core.persistence.StorageManager;
import org.apache.activemq.artemis.core.server.impl.ActiveMQServerImpl;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.utils.actors.ArtemisExecutor;
import org.apache.activemq.artemis.utils.collections.ConcurrentLongHashMap;

/**
 * Artemis, with an empty queue at little over half of its usual heap. Each address keeps its queues' cursors in a map
 * that is made for hundreds, and takes 8 KB. Nearly all of our addresses have one queue, so they get a map that starts
 * small. Artemis has no setting for that, so the map is put in by reflection, before it is first used.
 */
final class LeanArtemis extends ActiveMQServerImpl {
    LeanArtemis(Configuration configuration) {
        super(configuration);
    }

    /** Makes the factory as Artemis does for a journal in files. */
    @Override
    protected PagingStoreFactory getPagingStoreFactory() throws NoSuchFieldException {
        Field cursors = PageCursorProviderImpl.class.getDeclaredField("activeCursors");
        cursors.setAccessible(true);
        Configuration config = getConfiguration();
        return new PagingStoreFactoryNIO(
                getStorageManager(),
                config.getPagingLocation(),
                config.getPageSyncTimeout(),
                scheduledPool,
                pageExecutorFactory,
                config.isJournalSyncNonTransactional(),
                ioCriticalErrorListener,
                config::isPurgePageFolders) {
            @Override
            public PageCursorProvider newCursorProvider(
                    PagingStore store, StorageManager storage, AddressSettings settings, ArtemisExecutor executor) {
                PageCursorProvider provider = super.newCursorProvider(store, storage, settings, executor);
                try {
                    cursors.set(provider, new ConcurrentLongHashMap<>(2, 1));
                } catch (IllegalAccessException e) {
                    throw new LinkageError("This release of Artemis keeps its cursors otherwise", e);
                }
                return provider;
            }
        };
    }
}
