package dev.paddock.api;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The inference protocols over REST, and the services that they share with gRPC. */
@Configuration(proxyBeanMethods = false)
@Import({
    ProtocolService.class,
    ProtocolRepository.class,
    RepositoryController.class,
    InstancesController.class,
    AliveRoute.class
})
public class ProtocolRoutes {}
