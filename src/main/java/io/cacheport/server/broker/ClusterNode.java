package io.cacheport.server.broker;

import java.util.Map;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.core.remoting.impl.netty.TransportConstants;

/** One broker of an Artemis cluster, at the address that it advertises. Its {@code toString} holds no password. */
public record ClusterNode(TransportConfiguration connector) {
    @Override
    public String toString() {
        Map<String, Object> parameters = connector.getParams();
        return parameters.getOrDefault(TransportConstants.HOST_PROP_NAME, TransportConstants.DEFAULT_HOST) + ":"
                + parameters.getOrDefault(TransportConstants.PORT_PROP_NAME, TransportConstants.DEFAULT_PORT);
    }
}
