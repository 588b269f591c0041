#nullable enable
namespace Lobbyd.Internal
{
    internal static class CloseCodes
    {
        public const int Abnormal = 1006;
        public const int Draining = 1012;
        public const int CredentialsExpired = 4003;
        public const int InvalidCredentials = 4500;
        public const int Revoked = 4501;
    }
}
