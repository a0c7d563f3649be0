exports.CdpchatApi = class CdpchatApi {
  name = "cdpchatApi";
  displayName = "Cdpchat API";
  properties = [
    { name: "url", displayName: "URL", type: "string", default: "http://127.0.0.1:8766" },
    {
      name: "token",
      displayName: "Token",
      description: "As `cdpchat serve` shows it",
      type: "string",
      typeOptions: { password: true },
      default: "",
    },
  ];
  authenticate = {
    type: "generic",
    properties: { headers: { Authorization: "=Bearer {{$credentials.token}}" } },
  };
  test = { request: { baseURL: "={{$credentials.url}}", url: "/v1/models" } };
};
