// Shows the API's schema. With no validatorUrl, Swagger UI would send it to swagger.io.

const domNode = document.getElementById("reference");
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null });
