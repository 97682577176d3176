// Left alone, Swagger UI would send the description's address to an outside validator.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#page", validatorUrl: null, deepLinking: true, tagsSorter: "alpha" });
